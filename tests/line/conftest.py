from contextlib import ExitStack, closing

import pytest

from tests.line.rig import Eye, Plc, lay_out, line_in


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr("logicad_rules.line.products.REST_SECONDS", 0.02)
    monkeypatch.setattr("logicad_rules.line.line.UPKEEP_SECONDS", 0.02)
    monkeypatch.setattr("logicad_rules.line.sources.camera.RETRY_SECONDS", 0.02)
    monkeypatch.setattr("logicad_rules.line.sources.watched.REST_SECONDS", 0.02)
    monkeypatch.setattr("logicad_rules.line.sources.watched.SWEEP_SECONDS", 0.05)


@pytest.fixture
def folder(tmp_path):
    return lay_out(tmp_path / "line")


@pytest.fixture
def eye():
    return Eye()


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack, folder, eye):
    return lambda given=None, **more: stack.enter_context(line_in(folder, given, eye.inspector, **more))


@pytest.fixture
def connect(stack):
    return lambda line: stack.enter_context(closing(Plc(line.modbus_port)))
