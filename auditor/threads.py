"""Overlap work on a few threads. Arrow and NumPy let go of the interpreter while they compute."""

import ctypes
import gc
import os
import platform
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.


def tune_interpreter() -> None:
    """For a process of our own, and never for one that calls the API."""
    # A thread that returns from NumPy should not wait 5 ms for one that replays rounds.
    sys.setswitchinterval(0.0002)
    # Nothing here multiplies matrices, and BLAS would keep a core busy while its threads start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The caches hold many small objects and few cycles; searching them often is wasted.
    gc.set_threshold(200_000, 50, 1_000)
    if platform.libc_ver()[0] == "glibc":
        # Or each column would be handed back to the system, and paged in again for the next.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)


def in_threads(work: Callable[[T], U], items: Iterable[T], threads: int) -> Iterator[U]:
    """Like `map`, in order. The next item is fetched while the others are worked on."""
    if not threads:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[U]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        # Not waiting lets Ctrl-C through at once.
        pool.shutdown(wait=False, cancel_futures=True)
