import json

import pytest
from PIL import Image

from logicad_perception.vlm import hub
from logicad_rules import load
from tests.scripted_server import ScriptedServer


@pytest.fixture(scope="session")
def box():
    return load("breakfast_box")


@pytest.fixture
def server(monkeypatch, tmp_path):
    """The endpoint of this test, with a cache of its own."""
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("LOGICAD_CACHE", str(tmp_path / "cache"))
        yield server


@pytest.fixture
def no_local_models(monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda _: None)


@pytest.fixture
def photo(tmp_path):
    Image.radial_gradient("L").resize((400, 300)).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


@pytest.fixture
def rule_file(tmp_path):
    def write(text):
        (tmp_path / "rules.logic").write_text(text, encoding="utf-8")
        return tmp_path / "rules.logic"

    return write


@pytest.fixture
def check(cli, server, photo):
    """The JSON result for one input. Its facts must give the same verdict when they are checked again."""

    def run(*options, rules="breakfast_box", path=photo):
        regions = ["--no-regions"] if rules == "breakfast_box" else []
        done = cli("check", path, "--rules", rules, "--format", "jsonl", *regions, *options)
        result = json.loads(done.out)
        if result["verdict"] != "error":
            assert load(rules).check(result["facts"]).verdict == result["verdict"]
        return result

    return run
