"""Whatever happens, the exit code tells the truth, and one bad file costs only itself."""

import errno
import io
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import auditor
from auditor.audit import file, workers
from auditor.audit.file import FileAudit
from auditor.cli.dropped import paths_dropped
from auditor.config.rulebook import load_rulebook
from auditor.config.settings import Settings
from tests.helpers import COMMAND, HEADER
from tests.reports.test_review import fill_in

pytestmark = pytest.mark.slow

CLEAN = f"{HEADER}\n1,1,20,A K,,9 8,30"


def test_a_log_that_changes_while_it_is_read_stops_the_audit(run, write, monkeypatch):
    check_part = file.check_part

    def append_meanwhile(*arguments):
        with Path("log.csv").open("a") as log:
            log.write("2,1,20,A K,,9 8,20\n")
        return check_part(*arguments)

    monkeypatch.setattr(file, "check_part", append_meanwhile)
    ran = run("check", write(CLEAN))
    assert (ran.code, "changed while it was read" in ran.err) == (2, True)


def test_an_unforeseen_error_costs_one_file(run, write, monkeypatch):
    check_part = file.check_part

    def fail_on_b(hands, *arguments):
        return check_part(hands, *arguments) if hands.log.file == "a.csv" else 1 / 0

    monkeypatch.setattr(file, "check_part", fail_on_b)
    ran = run("check", write(CLEAN, "a.csv"), write(CLEAN, "b.csv"), "--format", "json")
    report = json.loads(ran.out)
    assert (ran.code, report["summary"]["hands"]) == (2, 1)
    assert [each["file"] for each in report["unreadable_files"]] == ["b.csv"]


def test_a_worker_that_dies_costs_one_task():
    tasks = {number: partial(FileAudit, str(number)) for number in range(6)}
    tasks[1] = tasks[4] = partial(os._exit, 1)
    with workers.workers_for(Settings(load_rulebook("european"), jobs=2), [*tasks]) as carry_out:
        failed = {number for number, future in carry_out(tasks) if future.exception()}
    assert failed == {1, 4}


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_with_no_worker_says_so(write, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(workers, "SECONDS_FOR_A_WORKER", 0)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.raises(auditor.AuditError, match="has no worker"),
    ):
        auditor.check(write(CLEAN), scheduler=cluster.scheduler_address)


@pytest.mark.skipif(sys.platform != "linux", reason="It takes a full device")
@pytest.mark.parametrize(
    ("arguments", "full", "code"),
    [
        ("log.csv --report report.json", "stderr", 0),
        ("missing.csv", "stderr", 2),
        ("log.csv --no-such-flag", "stderr", 2),
        ("log.csv", "stdout", 2),
    ],
)
def test_a_full_stream_never_looks_like_findings(write, arguments, full, code):
    write(CLEAN)
    with Path("/dev/full").open("w") as device:
        streams = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE) | {full: device}
        assert subprocess.run([*COMMAND, "check", *arguments.split()], **streams).returncode == code


def test_a_pipe_that_windows_has_closed_changes_no_verdict(run, write, monkeypatch):
    class Closed(io.StringIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    log = write(CLEAN)
    monkeypatch.setattr(sys, "stdout", Closed())
    assert run("check", log).code == 0


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK) or os.name == "nt", reason="No /dev/shm")
def test_files_in_shared_memory_are_no_pipes(write):
    with TemporaryDirectory(dir="/dev/shm") as folder:
        timed = f"time,{HEADER}\n2026-03-14 21:04,1,1,20,A K,,9 8,30"
        logs = [write(timed, f"{folder}/{name}.csv") for name in "ab"]
        assert list(auditor.check(logs).findings["code"]) == ["duplicate-round"]


def test_brackets_in_a_name_are_no_wildcard(write):
    write(CLEAN, "shift1.csv")
    log = write(CLEAN.replace("30", "20"), "shift[1].csv")
    assert subprocess.run([*COMMAND, "check", log], capture_output=True).returncode == 1


@pytest.mark.parametrize(
    ("dropped", "due"),
    [
        (r'C:\R&D\a^b.csv"', [r"C:\R&D\a^b.csv"]),
        (r'"C:\my logs\1.csv" C:\a,b!.csv"', [r"C:\my logs\1.csv", r"C:\a,b!.csv"]),
        ('"', []),
    ],
)
def test_dropped_paths_are_taken_from_explorers_own_line(dropped, due):
    line = rf'C:\WINDOWS\system32\cmd.exe /c ""C:\pit 1\audit.cmd" {dropped}'
    assert paths_dropped(line, r"C:\Pit 1\audit.cmd") == due
    assert paths_dropped(line, r"C:\other.cmd") == []


def test_the_launcher_reports_beside_the_log_and_carries_its_notes(run, write, monkeypatch):
    write(CLEAN.replace("30", "20"), "R&D.csv")
    monkeypatch.setattr("webbrowser.open", lambda _: True)
    monkeypatch.setenv("BJ_AUDIT_LAUNCHER", "audit.cmd")
    monkeypatch.setenv("BJ_AUDIT_DROP", 'cmd /c ""audit.cmd" R&D.csv"')
    command = ["dropped", "--rules", "european", "--lang", "de", "R"]
    assert run(*command).code == 1
    fill_in("R&D-Bericht.xlsx", ["akzeptiert", "gesehen", "AM"])
    assert run(*command).code == 0
    assert "gesehen" in Path("R&D-Bericht.html").read_text("utf-8")
