"""`eval`, and the figure of the bundled breakfast box."""

import json

import pytest
from PIL import Image

from logicad_perception.vlm import hub
from tests.scripted_server import DESCRIPTION, FACTS, ScriptedServer

RULES = """
predicate screws(number) functional
predicate clean default false
rule four: screws(4)
rule tidy: clean
"""
GOOD, SHORT, BOTH, OPEN = "screws(4); clean", "screws(3); clean", "screws(3)", "clean"


@pytest.fixture
def evaluate(cli, tmp_path):
    """Writes each scene as a `.facts` file under `good/set`, a path whose own words must not count."""
    (tmp_path / "rules.logic").write_text(RULES)

    def run(scenes, *options, at=""):
        folder = tmp_path / "good" / "set"
        for name, text in scenes.items():
            path = folder / (name if "." in name else f"{name}.facts")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return cli("eval", folder / at, "--rules", tmp_path / "rules.logic", *options)

    return run


@pytest.fixture
def figures(evaluate):
    return lambda scenes, *options, at="": json.loads(
        evaluate(scenes, "--format", "json", *options, at=at).out
    )


def pick(figures, *names):
    return tuple(figures[name] for name in names)


MVTEC = {
    "train/good/0": SHORT,
    "validation/good/0": SHORT,
    "test/good/0": GOOD,
    "test/good/1": GOOD,
    "test/good/2": OPEN,
    "test/logical_anomalies/0": SHORT,
    "test/logical_anomalies/1": BOTH,
    "test/structural_anomalies/0": GOOD,
    "test/structural_anomalies/1": OPEN,
    "ground_truth/logical_anomalies/0/000.png": "",
    "readme.txt": "",
}


def test_the_figures_of_an_mvtec_folder(figures):
    found = figures(MVTEC)
    assert pick(found, "good", "bad", "escapes", "false_rejects", "unknowns") == (3, 4, 1, 1, 2)
    # Of the 12 pairs of a bad and a good product, 8 are in order and 3 are tied.
    assert pick(found, "f1", "f1_rejecting_everything", "auroc", "f1_max") == (75, 72.73, 79.17, 75)
    assert pick(found["by_folder"]["logical_anomalies"], "anomalous", "f1", "auroc", "f1_max") == (
        2,
        80,
        100,
        100,
    )
    assert found["by_rule"] == {
        "four": {"bad": 2, "bad_alone": 1, "good": 0},
        "tidy": {"bad": 1, "bad_alone": 0, "good": 0},
    }
    assert [pick(each, "mistake", "verdict") for each in found["mistakes"]] == [
        ("false reject", "unknown"),
        ("escape", "normal"),
    ]
    assert found["notes"] == ["left out 2 under `train`, `validation`"]


def test_the_text_has_the_baseline_and_the_mistakes(evaluate):
    done = evaluate(MVTEC)
    assert done.code == 0
    assert "F1               75.0  (rejecting everything: 72.7)\n" in done.out
    assert "test/good/2.facts  unknown: the facts leave `four` open\n" in done.out


def test_validation_stands_in_for_missing_good_photos(figures):
    found = figures({"train/good/0": SHORT, "validation/good/0": GOOD, "test/crack/0": SHORT})
    assert pick(found, "good", "f1") == (1, 100)
    assert "`validation/good` stands in" in found["notes"][0]


@pytest.mark.parametrize(
    ("good", "bad", "options"),
    [
        ("good/0", "bad/0", ()),
        ("OK/monday/0", "NG/normal/0", ()),
        ("monday/good/0", "monday/missing_screw/0", ()),
        ("good_0", "bad-0", ()),
        ("Gut/0", "Schlecht/0", ("--good", "Gut")),
    ],
)
def test_plain_folders(figures, good, bad, options):
    assert pick(figures({good: GOOD, bad: SHORT}, *options), "good", "bad", "f1") == (1, 1, 100)


def test_labels_in_ids_and_a_bad_line(evaluate):
    scenes = {"test/good/0.png": GOOD, "test\\cut\\0.png": SHORT, "train/good/0.png": SHORT}
    lines = [json.dumps({"id": name, "facts": facts}) for name, facts in scenes.items()]
    done = evaluate({"all.jsonl": "\n".join([*lines, "{"])}, "--format", "json", at="all.jsonl")
    found = json.loads(done.out)
    assert (done.code, found["f1"], len(found["errors"])) == (2, 100, 1)


@pytest.mark.parametrize("at", ["", "good"])
def test_only_good_products_give_false_rejects(evaluate, at):
    done = evaluate({"good/0": GOOD, "good/1": SHORT}, at=at)
    assert done.out.startswith("false rejects    1 of 2 good\n")
    assert "F1" not in done.out


def test_an_error_is_not_a_catch(figures):
    found = figures({"good/0": GOOD, "bad/0": GOOD, "bad/1.png": "not a photo"})
    assert pick(found, "bad", "f1") == (1, 0)
    assert found["errors"][0]["input"].endswith("1.png")


@pytest.mark.parametrize(
    ("scenes", "message"),
    [
        ({}, "there is no data set"),
        ({"readme.txt": ""}, "holds no photos"),
        ({"0": GOOD}, "has no label"),
        ({"cable/test/good/0": GOOD, "tile/test/good/0": GOOD}, "several products"),
    ],
)
def test_an_unusable_data_set(evaluate, scenes, message):
    done = evaluate(scenes)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


@pytest.fixture
def server(tmp_path, monkeypatch):
    """It tells `good/0.png` from `bad/0.png`."""
    for folder, width in {"good": 32, "bad": 48}.items():
        (tmp_path / folder).mkdir()
        Image.new("RGB", (width, 32)).save(tmp_path / folder / "0.png")
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("LOGICAD_CACHE", str(tmp_path / ".cache"))
        server.script["describe"] = lambda request: DESCRIPTION if request.images[0].width == 32 else "Bare."
        server.script["formalise"] = lambda request: "nothing" if "Bare." in request.text else FACTS
        server.script["summarise"] = lambda request: json.dumps({"left": "Bare." in request.text})
        yield server


def test_photos_go_through_the_language_model(cli, tmp_path, server):
    options = "--no-regions", "--good-photo", tmp_path / "good" / "0.png", "--format", "json"
    found = json.loads(cli("eval", tmp_path, "--rules", "breakfast_box", *options).out)
    assert pick(found, "f1", "embedding_auroc") == (100, 100)
    assert found["tokens"]["calls"] == len(server.requests)
    assert "is a reference too" in found["notes"][0]


def test_stages_that_did_not_run_are_named(cli, tmp_path, server, monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda _: None)
    server.script["summarise"] = "It looks tasty."
    done = cli("eval", tmp_path, "--rules", "breakfast_box", "--good-photo", tmp_path / "good" / "0.png")
    assert "note: `focus` gave no crops" in done.out
    assert "note: `embedding_score` is not scored, since some products have none (2 of 2)" in done.out
