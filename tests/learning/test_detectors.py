"""The whole of `learn`, on drawn pictures with a detector of the user's, so that no model is needed."""

import re
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from logicad_rules import Inspector, LogicadError, load, loads
from logicad_rules.learning.learn import learn

pytestmark = pytest.mark.slow


def draw(seed, lengths=(40, 40, 40)):
    random, image = Random(seed), Image.new("RGB", (200, 160), "navy")
    for number, length in enumerate(lengths):
        left, top = 40 + random.randint(-2, 2), 30 + 40 * number + random.randint(-2, 2)
        ImageDraw.Draw(image).rectangle((left, top, left + length + random.randint(0, 1), top + 12), "white")
    return image


def detector(image):
    regions, _ = ndimage.label(np.asarray(image.convert("L")) > 128)
    boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(regions)]
    return [{"name": "pin", "box": box, "confidence": 0.9} for box in boxes]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "good").mkdir()
    for seed in range(10):
        draw(seed).save(tmp_path / "good" / f"{seed}.png")
    return tmp_path


def learned(folder, text, *photos, **how):
    return learn(
        loads(text, folder / "pins.logic"), [folder / each for each in photos], detector=detector, **how
    )


def test_a_stray_changes_nothing_and_a_cut_pin_is_named(folder):
    clean = learned(folder, "part pin", "good")
    draw(20, (40, 40)).save(folder / "good" / "0_stray.png")
    strayed = learned(folder, "part pin", "good")
    assert any(
        "0_stray.png`, which is unlike the rest: `count(pin)` is 2, not 3" in each for each in strayed.notes
    )
    assert strayed.text.partition("\nrule ")[2] == clean.text.partition("\nrule ")[2]
    inspector = Inspector(loads(clean.text, folder / "pins.logic"), detector=detector)
    assert inspector.check(draw(30)).verdict == "normal"
    assert ("pin_2",) in [each.instances for each in inspector.check(draw(30, (40, 25, 40))).violations]


def test_a_falsely_rejected_photo_is_admitted_and_stays_so(folder):
    draw(20, (40, 46, 40)).save(folder / "long.png")
    first = learned(folder, "part pin", "good")
    second = learned(folder, first.text, "long.png")
    assert second.changes[0].startswith("loosened")
    assert 'example good_long passes: photo "long.png"' in second.text
    assert len(loads(second.text).file.good) == 11
    assert learned(folder, second.text).changes == ()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [(draw(77).save, "has changed since"), (lambda path: path.unlink(), "list names it")],
)
def test_a_listed_photo_that_is_gone_or_changed_is_an_error(folder, spoil, message):
    text = f'part pin\ngood:\n    "good/1.png" sha256 "{"0" * 12}"'
    spoil(folder / "good" / "1.png")
    with pytest.raises(LogicadError, match=message):
        learned(folder, text, "good")


def test_a_file_that_does_not_list_its_photos_is_not_cut_down_to_one(folder):
    text = "part pin\n\n# From 24 good photos.  # learned 0000\n"
    with pytest.raises(LogicadError, match="was learned from 24 photos that it does not list"):
        learned(folder, text, "good/1.png")


def with_labels(folder):
    """The options that give the detector's output as YOLO files."""
    (folder / "labels").mkdir(exist_ok=True)
    (folder / "labels" / "classes.txt").write_text("pin\n")
    for path in (each for each in folder.rglob("*.png") if each.stat().st_size):
        boxes = [each["box"] for each in detector(Image.open(path))]
        lines = [f"0 {(a + c) / 400} {(b + d) / 320} {(c - a) / 200} {(d - b) / 160}" for a, b, c, d in boxes]
        (folder / "labels" / f"{path.stem}.txt").write_text("\n".join(lines))
    (folder / "pins.logic").write_text("part pin")
    return "--detections", folder / "labels"


def test_it_says_which_of_the_users_rules_reject_good_photos(folder):
    text = "part pin\nrule small: area(pin) < 20\nrule fine: count(pin) > 0\n"
    text += 'predicate clean default false "it is clean"\nrule is_clean: clean\n'
    notes = "\n".join(learned(folder, text, "good/0.png", "good/1.png").notes)
    assert "your rule `small` rejects 2 of 2 good photos" in notes
    assert "too few photos" in notes
    assert "`fine`" not in notes
    assert "as they need facts that are not measured: `is_clean`" in notes


def test_nothing_is_lost_and_unusable_photos_are_named(cli, folder):
    (out := folder / "out.logic").write_text("mine")
    draw(0).save(folder / "good" / "copy.png")
    draw(0, ()).save(folder / "good" / "blank.png")
    (folder / "good" / "empty.png").touch()
    run = cli("learn", folder / "pins.logic", folder / "good", *with_labels(folder), "-o", out)
    assert run.code == 2
    assert "from 10 good photos" in run.out
    for words in ("empty.png` is empty", "blank.png`: the photo is blank", "count once", "out.logic.1.bak"):
        assert words in run.err
    assert (folder / "out.logic.1.bak").read_text() == "mine"


def test_a_bad_photo_is_taken_back_only_by_force(cli, folder):
    draw(20, (40, 40)).save(bad := folder / "two.png")
    draw(21).save(same := folder / "same.png")
    options = (*with_labels(folder), "-o", out := folder / "out.logic")
    run = cli("learn", folder / "pins.logic", folder / "good", "--bad", bad, same, *options)
    assert f"still passes: {same}" in run.out
    before = out.read_text()
    run = cli("learn", out, "--good", bad, *options)
    assert (run.code, out.read_text()) == (2, before)
    assert "given as good: `bad_two`" in run.err and "`--force`" in run.err
    run = cli("learn", out, "--good", bad, "--force", *options)
    assert run.out.startswith("loosened `pin_count`: count(pin) in 2 .. 3, which was = 3")
    assert [each.name for each in load(out).file.examples] == ["good_two"]
    assert [each.photo for each in load(out).file.bad] == ["same.png"]


def test_a_bad_photo_that_cannot_be_measured_is_named_and_not_listed(cli, folder):
    draw(20, (40, 40)).save(bad := folder / "two.png")
    options = (*with_labels(folder), "-o", out := folder / "out.logic")
    draw(21).save(unlabelled := folder / "unlabelled.png")
    run = cli("learn", folder / "pins.logic", folder / "good", "--bad", bad, unlabelled, *options)
    assert (run.code, "unlabelled.png" in run.err) == (2, True)
    assert [each.photo for each in load(out).file.bad] == ["two.png"]
    assert cli("learn", out, *options).code == 0


def test_the_commands_read_yolo_files(cli, folder):
    given = (folder / "pins.logic", folder / "good", *with_labels(folder))
    assert re.search(r"0\.png,3,", cli("measure", *given).out)
    assert cli("learn", *given, "-o", folder / "out.logic").code == 0
    assert {"pin_count", "each_pin_size", "each_pin_place"} <= load(folder / "out.logic").theory.rules.keys()
