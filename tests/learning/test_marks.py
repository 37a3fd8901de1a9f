"""References that lack marks or show a defect. A detector by colour stands in for the taught one."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from logicad_perception.external import measure_detections
from logicad_rules import LogicadError, loads
from logicad_rules.learning import marks, measuring
from logicad_rules.learning.learn import learn

pytestmark = pytest.mark.slow

COLOURS = {"plate": (0, 0, 255), "tag": (255, 255, 0), "dent": (255, 0, 0)}
PLATE, TAG, DENT = "plate at 100, 20, 180, 140\n", "tag at 20, 20, 60, 40\n", "dent at 20, 100, 40, 120\n"
MARKS = f'part plate\npart tag\nreference "good/0.png":\n{PLATE}{TAG}'


def draw(path, *boxes, shift=0):
    image = Image.new("RGB", (200, 160), "grey")
    for name, _, corners in (box.partition(" at ") for box in boxes):
        ImageDraw.Draw(image).rectangle([int(each) + shift for each in corners.split(",")], COLOURS[name])
    image.save(path)


@pytest.fixture
def learned(tmp_path, monkeypatch):
    def teach(rules, references=None):
        def detect(image):
            for name in rules.file.parts:
                regions, _ = ndimage.label((np.asarray(image) == COLOURS[name]).all(-1))
                for y, x in ndimage.find_objects(regions):
                    yield {"name": name, "box": (x.start, y.start, x.stop, y.stop)}

        return measure_detections(rules, references, lambda image: list(detect(image)))

    for module in (marks, measuring):
        monkeypatch.setattr(module, "teach", teach)
    monkeypatch.setattr(measuring, "_AUGMENTED", 0)
    (tmp_path / "good").mkdir()
    for shift in range(6):
        draw(tmp_path / "good" / f"{shift}.png", PLATE, TAG, shift=shift)

    def learned(text, shown, *more, **how):
        draw(tmp_path / "other.png", *shown, shift=-1)
        photos = [tmp_path / each for each in ("good", *more)]
        return loads(learn(loads(text, tmp_path / "marks.logic"), photos, **how).text)

    return learned


@pytest.mark.parametrize(
    ("marked", "shown", "evidence"),
    [
        (PLATE, [PLATE, TAG], "it shows `tag at 19, 19, 60, 40`, which is not marked"),
        (PLATE + TAG, [PLATE, TAG, "tag at 20, 60, 60, 80"], "it marks 1 of `tag`, and shows 2"),
    ],
)
def test_a_reference_that_lacks_marks_is_named(learned, marked, shown, evidence):
    text = f'{MARKS}reference "other.png":\n{marked}'
    with pytest.raises(LogicadError, match=f"`other.png` seems to lack marks: {evidence}"):
        learned(text, shown)
    assert "tag_count" in learned(text, shown, force=True).theory.rules


def test_a_reference_may_show_a_variant_without_a_part(learned):
    rules = learned(f'{MARKS}reference "other.png":\n{PLATE}', [PLATE])
    assert "count(tag) in 0 .. 1" in rules.file.sources[0].text


@pytest.mark.parametrize("others", [PLATE + TAG, ""])
def test_a_part_that_only_a_bad_reference_marks_is_a_defect(learned, others):
    file = learned(f'{MARKS}part dent bulk\nreference "other.png":\n{others}{DENT}', [PLATE, TAG, DENT]).file
    assert "other.png" not in [each.photo for each in file.good]
    assert [(each.photo, each.violates) for each in file.examples] == [("other.png", ("no_dent",))]
    assert all(each.sha256 for each in file.references)


def test_it_is_no_defect_if_its_reference_is_given_as_good(learned):
    text = f'{MARKS}part dent\nreference "other.png":\n{PLATE}{TAG}{DENT}'
    assert "no_dent" not in learned(text, [PLATE, TAG, DENT], "other.png").theory.rules
