from contextlib import ExitStack

import pytest

from benchmarks.service_process import serving
from tests.server.scenery import board, browser, kit, page

__all__ = ["board", "browser", "kit", "page"]


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:
        yield lambda *arguments, **more: stack.enter_context(serving(tmp_path / "log", *arguments, **more))
