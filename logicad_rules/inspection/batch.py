"""Many inputs, inspected side by side and handed back in their order, in flat memory."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain
from typing import TypeVar

from logicad_rules.inspection.inputs import Input
from logicad_rules.inspection.inspector import Inspector
from logicad_rules.report.inspection import Inspection

T = TypeVar("T")


def inspect_all(inspector: Inspector, inputs: Iterable[Input]) -> Iterator[Inspection]:
    inputs = iter(inputs)
    for product in inputs:
        if product.photo is None and product.description is None:
            # Facts take less time than handing them to a thread does.
            yield inspector.inspect(product)
        else:
            yield from _in_threads(inspector, product, inputs)


def _in_threads(inspector: Inspector, first: Input, rest: Iterator[Input]) -> Iterator[Inspection]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(inspector.photos_at_once)
    try:
        started = (pool.submit(inspector.inspect, product) for product in chain([first], rest))
        for future in running_ahead(started, lambda: 2 * inspector.photos_at_once):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def running_ahead(tasks: Iterable[T], most: Callable[[], int]) -> Iterator[T]:
    """Drawing a task from `tasks` starts it. Each is handed on once `most()` later ones have been started."""
    pending: deque[T] = deque()
    for task in tasks:
        pending.append(task)
        while len(pending) > most():
            yield pending.popleft()
    while pending:
        yield pending.popleft()


def with_progress(
    items: Iterable[T], count: Callable[[], int | None], doing: str = "checking"
) -> Generator[T, None, None]:
    """Shows a bar on standard error, if that is a terminal. Only then is `count` called."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (doing, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield from progress.track(items, total=count())
