from contextlib import ExitStack

import pytest

from tests.service import board, browser, kit, page, serving

__all__ = ["board", "browser", "kit", "page"]


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:
        yield lambda *arguments, **more: stack.enter_context(serving(tmp_path / "log", *arguments, **more))
