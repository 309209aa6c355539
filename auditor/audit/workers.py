"""Audit files in other processes, on this machine or on a Dask cluster."""

import os
import pkgutil
import signal
import sys
import tempfile
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from multiprocessing import active_children, get_context, parent_process
from pathlib import Path
from typing import TYPE_CHECKING

from auditor.audit.file import FileAudit
from auditor.audit.tuning import tune_interpreter
from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.config.settings import Settings
from auditor.logs.files.sources import LogFile, Source
from auditor.version import VERSION

if TYPE_CHECKING:
    from distributed import Client

_SECONDS_TO_END = 1
_MOST_WORKERS = 61  # Windows cannot wait on more processes at once.
_BYTES_FOR_A_WORKER = 12 << 20  # About 30 shifts, so that its start-up is a small share.
_SECONDS_BETWEEN_LOOKS = 1
SECONDS_FOR_A_WORKER = 30

Tasks = Mapping[int, Callable[[], FileAudit]]
_Ended = Iterator[tuple[int, Future[FileAudit]]]
Workers = Callable[[Tasks], _Ended]
"""Runs tasks, and yields each one's number and future as soon as it has ended."""


@contextmanager
def workers_for(settings: Settings, sources: Sequence[Source]) -> Iterator[Workers | None]:
    """Yield a function that runs tasks on a cluster or in processes, or None to run them here."""
    jobs = _workers_that_pay(sources) if settings.jobs is None else settings.jobs
    count = min(jobs, len(sources), _MOST_WORKERS)
    if settings.scheduler:
        with _connect(settings.scheduler) as client:
            yield partial(_on_cluster, client, settings.scheduler)
    elif count > 1:
        with _processes(count) as workers:
            yield workers
    else:
        yield None


def _workers_that_pay(sources: Sequence[Source]) -> int:
    """Return how many workers to start: one for each core, if there are enough logs for each.

    No run ends before its largest file does, so a worker with less to do than that saves nothing.
    """
    members = Counter(each.path for each in sources if isinstance(each, LogFile))
    sizes = {path: Path(path).stat().st_size for path in members if os.path.isfile(path)}  # noqa: PTH113
    largest = max((size / members[path] for path, size in sizes.items()), default=0)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, round(sum(sizes.values()) / max(largest, _BYTES_FOR_A_WORKER)))


@contextmanager
def _processes(count: int) -> Iterator[Workers]:
    """Run each worker as a pool of its own, since a pool drops all its tasks if a worker dies."""
    others = set(active_children())
    # A terminated worker cannot tidy up, so its temporary files go into a folder that we delete.
    with tempfile.TemporaryDirectory(prefix="bj-audit-", ignore_cleanup_errors=True) as folder:
        # Forking a process that has Arrow's threads is unsafe, and Windows cannot fork at all.
        new_pool = partial(ProcessPoolExecutor, 1, get_context("spawn"), _start_worker, (folder,))
        pools: list[Executor] = [new_pool() for _ in range(count)]
        try:
            yield partial(_in_pools, pools, new_pool)
        except BaseException:
            # The workers have nothing to save, and after Ctrl-C nobody waits for their files.
            for worker in set(active_children()) - others:
                worker.terminate()
                worker.join(_SECONDS_TO_END)
            for pool in pools:
                pool.shutdown(wait=False, cancel_futures=True)
            raise
        for pool in pools:
            pool.shutdown()


def _in_pools(pools: list[Executor], new_pool: Callable[[], Executor], tasks: Tasks) -> _Ended:
    """Hand the tasks to idle workers, and replace any that has died."""
    waiting, idle = deque(tasks), list(range(len(pools)))
    running: dict[Future[FileAudit], tuple[int, int]] = {}
    while waiting or running:
        while waiting and idle:
            try:
                future = pools[idle[-1]].submit(tasks[waiting[0]])
            except BrokenProcessPool:
                pools[idle[-1]].shutdown()
                pools[idle[-1]] = new_pool()
            else:
                running[future] = waiting.popleft(), idle.pop()
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            task, worker = running.pop(future)
            idle.append(worker)
            yield task, future


def _start_worker(temporary_folder: str) -> None:
    tempfile.tempdir = temporary_folder
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_interpreter()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _connect(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError as error:
        raise AuditError(
            say('--scheduler needs Dask. In the folder of bj-audit, run: pip install ".[dask]"')
        ) from error
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AuditError(
            say("No Dask scheduler answers at {address}. Check the address.", address=address)
        ) from error


def _on_cluster(client: "Client", address: str, tasks: Tasks) -> _Ended:
    executor, checked = client.get_executor(pure=False), set[str]()
    _check_versions(client, checked)
    running = {executor.submit(task): number for number, task in tasks.items()}
    # A scheduler keeps its tasks for ever, in the hope that a worker will join it.
    idle_since = time.monotonic()
    while running:
        done = wait(running, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done
        _check_versions(client, checked)  # A worker may join at any time.
        for future in done:
            yield running.pop(future), future
        if client.nthreads():
            idle_since = time.monotonic()
        elif running and time.monotonic() - idle_since > SECONDS_FOR_A_WORKER:
            raise AuditError(
                say(
                    "The Dask scheduler at {address} has no worker. Start one with: dask worker "
                    "{address}",
                    address=address,
                )
            )


def _check_versions(client: "Client", checked: set[str]) -> None:
    """Refuse a worker that would audit by another version, and add the others to `checked`."""
    new = sorted(client.nthreads().keys() - checked)
    if not new:
        return
    # This function is Python's own, and so can be sent to a worker with any version or none.
    answers = client.run(
        pkgutil.resolve_name, "auditor.version:VERSION", workers=new, on_error="return"
    )
    for address, version in answers.items():
        if isinstance(version, OSError):
            continue  # The worker has gone, and the scheduler gives its tasks to others.
        if version != VERSION:
            raise AuditError(
                say(
                    "The Dask worker {address} runs another bj-audit than this one: {found} in "
                    "place of {version}. Install the same version on every worker.",
                    address=address,
                    found=version if isinstance(version, str) else "–",
                    version=VERSION,
                )
            )
        checked.add(address)
