import hashlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from logicad_perception.parts import cache, outlines, prepare, teach
from logicad_perception.parts.cache import model_key
from logicad_perception.parts.part_model import load_model
from logicad_perception.parts.references import References
from logicad_perception.parts.train import training
from logicad_rules import LogicadError, loads
from tests.parts.bench import RULES, draw

pytestmark = pytest.mark.slow


@pytest.fixture
def retaught(bench, monkeypatch):
    """The model's file. Teaching gives that model at once, and is counted."""
    path = prepare(bench)
    model, calls = load_model(path, path.stem), []
    monkeypatch.setattr(training, "train", lambda *_, **__: calls.append(1) or model)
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


def test_the_model_holds_no_pickle(bench):
    with np.load(prepare(bench), allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays)


def test_only_the_photos_marks_and_settings_decide_the_model(bench, tmp_path, monkeypatch):
    def key(text, folder=None):
        return model_key(References.read(loads(text, bench.file.path), folder), int8=True)

    draw(seed=5).save(tmp_path / "reference.png")
    assert key(RULES) == key(RULES + "rule more: count(plate) = 1 zone other at 1, 2, 3, 4")
    changed = (
        key(RULES.replace("68, 68,", "69, 68,")),
        key(RULES.replace("at 700", "at 690")),
        key(RULES, tmp_path),
    )
    before = key(RULES)
    monkeypatch.setattr(cache, "SETTINGS", replace(cache.SETTINGS, steps=5))
    assert len({before, key(RULES), *changed}) == 5


def test_marks_do_not_outlive_their_photo(bench, retaught, tmp_path):
    draw(chips=(), seed=5).save(tmp_path / "reference.png")
    for run in (teach, prepare):
        with pytest.raises(LogicadError, match="not the photo that its marks were drawn on") as refusal:
            run(bench, tmp_path)
    assert not retaught[1]
    accepted = refusal.value.diagnostics[0].help.split("`")[1]
    teach(loads(RULES.replace('reference "reference.png"', accepted), bench.file.path), tmp_path)
    assert len(retaught[1]) == 1
    teach(bench)


def test_a_prepared_file_is_as_readable_as_any_other(bench, retaught, tmp_path, monkeypatch):
    monkeypatch.setenv("LOGICAD_CACHE", str(tmp_path))
    (tmp_path / "other").touch()
    assert prepare(bench).stat().st_mode == (tmp_path / "other").stat().st_mode


def test_the_outlines_of_marks_are_in_their_photos_pixels(bench):
    part, outline = outlines(bench, None, "reference.png")[3]
    assert (part, *np.min(outline, 0), *np.max(outline, 0)) == pytest.approx(
        ("plate", 420, 240, 580, 480), abs=3
    )


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:5000] + bytes(100) + whole[5100:],
    ],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_model_is_taught_again(bench, retaught, damage):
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


def test_teaching_fails_if_an_instance_is_not_marked(bench):
    with pytest.raises(LogicadError, match=r"seems to show another one around 50., 10."):
        teach(loads(RULES.replace("chip red at 468, 68, 532, 132", ""), bench.file.path))
