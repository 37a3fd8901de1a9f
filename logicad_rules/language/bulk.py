"""Reading a very long text without Python's search for cycles, which would take as long as the reading."""

import gc
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

# The collector belongs to the host program, so it is left alone for texts of any usual length.
_LONG = 100_000


def in_bulk(length: int) -> AbstractContextManager[None]:
    return _collector_paused() if length > _LONG and gc.isenabled() else nullcontext()


@contextmanager
def _collector_paused() -> Iterator[None]:
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
