"""Pausing the garbage collector while a very long text is read, as it would take as long as the reading."""

import gc
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

# The collector belongs to the host program, so it is left alone for texts of any usual length.
_LONG = 100_000


def without_collector(length: int) -> AbstractContextManager[None]:
    return _collector_paused() if length > _LONG and gc.isenabled() else nullcontext()


@contextmanager
def _collector_paused() -> Iterator[None]:
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
