import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from logicad_perception.parts import prepare, teach, teaching
from logicad_perception.parts.cache import lesson_key
from logicad_perception.parts.lesson import load_lesson
from logicad_perception.parts.references import References
from logicad_rules import LogicadError, loads
from tests.parts.bench import RULES, draw


@pytest.fixture
def retaught(bench, monkeypatch):
    """The lesson's file. Teaching gives that lesson at once, and is counted."""
    path = prepare(bench)
    lesson, calls = load_lesson(path, path.stem), []
    monkeypatch.setattr(teaching, "make_lesson", lambda *_, **__: calls.append(1) or lesson)
    return path, calls


def test_a_prepared_line_needs_no_network_no_model_and_no_torch(bench, cli, tmp_path):
    saved = Path(cli("prepare", bench.file.path).out.rpartition(": ")[2].strip())
    (tmp_path / "cache/parts").mkdir(parents=True)
    shutil.copy(saved, tmp_path / "cache/parts")
    shutil.copytree(bench.file.path.parent, tmp_path / "line")
    draw().save(tmp_path / "photo.png")
    absent = "import sys; sys.modules.update(torch=None, transformers=None, huggingface_hub=None)"
    done = subprocess.run(
        [
            *(sys.executable, "-c", f"{absent}; from logicad_rules.cli import script; script()"),
            *("check", "photo.png", "--rules", "line/bench.logic", "--format", "jsonl"),
        ],
        cwd=tmp_path,
        env=os.environ | {"LOGICAD_CACHE": str(tmp_path / "cache")},
        capture_output=True,
    )
    result = json.loads(done.stdout)
    assert result["verdict"] == "normal", result
    reference = hashlib.sha256((tmp_path / "line/reference.png").read_bytes()).hexdigest()
    assert result["references_sha256"] == {"reference.png": reference}
    assert set(result["models_sha256"]) == {"facebook/dinov2-small", "facebook/sam2.1-hiera-tiny"}


def test_the_lesson_holds_no_pickle(bench):
    with np.load(prepare(bench), allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays)


def test_only_the_photos_and_marks_decide_the_lesson(bench, tmp_path):
    def key(text, folder=None):
        return lesson_key(References.read(loads(text, bench.file.path), folder), int8=True)

    draw(seed=5).save(tmp_path / "reference.png")
    assert key(RULES) == key(RULES + "rule more: count(plate) = 1 zone other at 1, 2, 3, 4")
    changed = (
        key(RULES.replace("68, 68,", "69, 68,")),
        key(RULES.replace("at 700", "at 690")),
        key(RULES, tmp_path),
    )
    assert len({key(RULES), *changed}) == 4


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:5000] + bytes(100) + whole[5100:],
    ],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_lesson_is_taught_again(bench, retaught, damage):
    path, calls = retaught
    path.write_bytes(damage(path.read_bytes()))
    for _ in range(2):
        assert bench.check(teach(bench).observe(draw()).facts).verdict == "normal"
    assert len(calls) == 1


def test_a_cache_that_cannot_be_written_stops_prepare_but_no_check(
    bench, retaught, cli, tmp_path, monkeypatch
):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LOGICAD_CACHE", str(tmp_path / "file"))
    assert bench.check(teach(bench).observe(draw()).facts).verdict == "normal"
    assert cli("prepare", bench.file.path).code == 2


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ('"reference.png"', '"absent.png"', "cannot read the reference"),
        ("418, 238, 582, 482", "418, 238, 982, 482", "lies outside the photo of 800 × 600"),
        ("part plate", "part plate part lid", "no reference marks the part `lid`"),
        ("chip red at 468, 68, 532, 132", "", "seems to show another one around 50., 10."),
    ],
)
def test_teaching_fails_with_the_reason(bench, before, after, cause):
    with pytest.raises(LogicadError, match=cause):
        teach(loads(RULES.replace(before, after), bench.file.path))
