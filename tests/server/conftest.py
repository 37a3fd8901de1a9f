from contextlib import ExitStack

import pytest

from tests.server.in_process import running
from tests.service import board, kit, serving

__all__ = ["board", "kit"]


@pytest.fixture
def serve(tmp_path):
    """Starts the command."""
    with ExitStack() as stack:
        yield lambda *arguments, **more: stack.enter_context(serving(tmp_path / "log", *arguments, **more))


@pytest.fixture
def start(monkeypatch):
    """Starts a service in this process, which is quicker and can be given a detector."""
    monkeypatch.setattr("logicad_rules.line.products.REST_SECONDS", 0.05)
    with ExitStack() as stack:
        yield lambda folder, **more: stack.enter_context(running(folder, **more))
