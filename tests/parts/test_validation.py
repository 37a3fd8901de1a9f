"""A teaching error names its cause. The detector here is a stand-in that finds the given squares."""

from types import SimpleNamespace

import numpy as np
import pytest

from logicad_perception.measures.detections import Detection
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.shapes import Shape
from logicad_perception.parts.train.validation import validate
from logicad_rules import LogicadError


def square(left, side):
    return Shape(np.ones((side, side), bool), left, 0)


def photo(name, marks, found):
    annotations = [
        SimpleNamespace(
            mark=SimpleNamespace(part=part, kind=None, box=(left, 0, left + side, side)),
            shape=square(left, side),
        )
        for part, left, side in marks
    ]
    regions = {"cap": [[[Detection(square(*each))]] for each in found]}
    crop = SimpleNamespace(frame=SimpleNamespace(to_photo=Affine.of()), regions=regions)
    return SimpleNamespace(name=name, annotations=annotations, crop=crop)


@pytest.mark.parametrize(
    ("marks", "found", "cause"),
    [
        ([("body", 0, 90)], [(0, 20)], "`b.png` seems to lack marks"),
        ([("cap", 0, 20)], [(0, 20), (50, 20)], "`b.png` seems to show another one around 60, 10"),
        ([("cap", 0, 40)], [(0, 30), (30, 10)], "`cap at 0, 0, 20, 20` on `a.png` is far smaller"),
        (
            [("cap", 0, 20), ("body", 50, 40)],
            [(0, 20), (50, 20)],
            "`body at 50, 0, 90, 40` on `b.png` looks like one",
        ),
    ],
)
def test_an_extra_instance_is_traced_to_its_cause(marks, found, cause):
    photos = [photo("a.png", [("cap", 0, 20)], [(0, 20)]), photo("b.png", marks, found)]
    with pytest.raises(LogicadError, match=cause):
        validate(
            SimpleNamespace(detect_in=lambda crop: crop), [SimpleNamespace(name="cap", bulk=False)], photos
        )
