"""Work that runs side by side."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_order(function: Callable[[T], R], items: Iterable[T], threads: int) -> Generator[R, None, None]:
    """Like `map`, on a pool of threads. It reads only a few items ahead, so they may be endless."""
    pool = ThreadPoolExecutor(threads)
    try:
        started = (pool.submit(function, item) for item in items)
        yield from map(awaited, running_ahead(started, lambda: 2 * threads))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def awaited(future: Future[R]) -> R:
    """Its result. On Windows, Ctrl-C does not interrupt a wait, so this one is made of short ones."""
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()


def running_ahead(tasks: Iterable[T], most: Callable[[], int]) -> Iterator[T]:
    """Drawing a task from `tasks` starts it. Each is handed on once `most()` later ones have been started."""
    pending: deque[T] = deque()
    for task in tasks:
        pending.append(task)
        while len(pending) > most():
            yield pending.popleft()
    while pending:
        yield pending.popleft()
