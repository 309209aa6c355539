"""Run commands in processes of their own, which can be killed at a step or run out of disk.

A step is a SQL statement, or a call that renames, links or syncs a file. Importing the auditor
takes far longer than recording a short night, so on Linux one server imports it and forks for each
command. Elsewhere each command starts afresh, and the tests try fewer points.
"""

import importlib
import json
import os
import pkgutil
import signal
import sqlite3
import subprocess
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.book.nights import bj_audit
from tests.helpers import ROOT

FORKS = sys.platform == "linux"
KILLED, _LAUNCHER_FAILED = 137, 70
_LAUNCH = [sys.executable, "-m", "tests.book.writers"]
_FILE_STEPS = ("fsync", "link", "rename", "replace")


class Job(NamedTuple):
    """A command, and what befalls it."""

    arguments: tuple
    die_at: int | None = None
    """The process ends, with no tidying up, just before the step with this index."""
    most_bytes: int | None = None
    """No file can be written beyond this size."""
    die_when_full: bool = False
    """A write beyond that size ends the process, even in the middle of a commit."""


class Outcome(NamedTuple):
    """How a command ended. One that died has only its `code`."""

    code: int
    out: str = ""
    err: str = ""
    steps: tuple = ()


class Writers:
    """Starts jobs in the working folder."""

    def __init__(self):
        self._server = None
        if FORKS:
            self._server = subprocess.Popen(
                _LAUNCH,
                cwd=ROOT,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )

    def close(self):
        if self._server:
            self._server.communicate()

    def run(self, arguments, **fate):
        (outcome,) = self.run_at_once([Job(arguments, **fate)])
        return outcome

    def run_at_once(self, jobs):
        with TemporaryDirectory() as folder:
            answers = [Path(folder, str(number)) for number in range(len(jobs))]
            orders = [
                json.dumps([job, Path.cwd(), answer], default=str)
                for job, answer in zip(jobs, answers, strict=True)
            ]
            return [
                Outcome(code, *(json.loads(answer.read_bytes()) if answer.exists() else ()))
                for code, answer in zip(self._exit_codes(orders), answers, strict=True)
            ]

    def _exit_codes(self, orders):
        if self._server:
            print(json.dumps(orders), file=self._server.stdin, flush=True)
            return json.loads(self._server.stdout.readline())
        processes = [subprocess.Popen([*_LAUNCH, order], cwd=ROOT) for order in orders]
        return [process.wait() for process in processes]


def _watch_steps(die_at):
    """Return a list to which every later step adds its name."""
    steps, connect = [], sqlite3.connect

    def step(name):
        if len(steps) == die_at:
            os._exit(KILLED)
        steps.append(name)

    def traced_connection(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda statement: step(" ".join(statement.split()[:3])))
        return connection

    def watched(name, function):
        def call(*arguments, **options):
            step(name)
            return function(*arguments, **options)

        return call

    sqlite3.connect = traced_connection
    for name in _FILE_STEPS:
        setattr(os, name, watched(name, getattr(os, name)))
    return steps


def _run_on_a_small_disk(job):
    import resource

    sys.dont_write_bytecode = True
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    if job.die_when_full:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_FSIZE, (job.most_bytes, usual[1]))
    ran = bj_audit(*job.arguments)
    resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    return ran


def _carry_out(order):
    """Run one job, write down what it printed, and end the process with its exit code."""
    try:
        fields, folder, answer = json.loads(order)
        job = Job(*fields)
        os.chdir(folder)
        steps = _watch_steps(job.die_at)
        ran = bj_audit(*job.arguments) if job.most_bytes is None else _run_on_a_small_disk(job)
        Path(answer).write_text(json.dumps([ran.out, ran.err, steps]), "ascii")
        os._exit(ran.code)
    except BaseException:
        # A forked child must never return into the server's loop.
        traceback.print_exc()
        os._exit(_LAUNCHER_FAILED)


def _serve():
    for module in pkgutil.walk_packages([str(ROOT / "auditor")], "auditor."):
        with suppress(ImportError):
            importlib.import_module(module.name)
    for line in sys.stdin:
        children = [os.fork() or _carry_out(order) for order in json.loads(line)]
        codes = [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
        print(json.dumps(codes), flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        _carry_out(sys.argv[1])
    _serve()
