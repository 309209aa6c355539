"""Overlap work on a few threads. Arrow and NumPy let go of the interpreter while they compute."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, Generic, TypeVar

T = TypeVar("T")
U = TypeVar("U")


def in_threads(work: Callable[[T], U], items: Iterable[T], threads: int) -> Iterator[U]:
    """Yield the result of `work` for each item in order, fetching the next one meanwhile."""
    ahead = iter(items)
    first = list(islice(ahead, 2))
    several = len(first) > 1
    # The first two are popped, so that they are not held in memory to the end.
    items = chain((first.pop(0) for _ in range(len(first))), ahead)
    if not (threads and several):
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


class lazy(Generic[T]):  # noqa: N801 - a decorator, named like `property`
    """Caches a property without the lock that `cached_property` takes in Python 3.11."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, instance: object, _: type | None = None) -> T:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value
