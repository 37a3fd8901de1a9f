"""Which instances stand, once a located product is compared with the good photos."""

import numpy as np
import pytest

from logicad_perception.appearance.comparison import Appearance
from logicad_perception.measures.detections import Detection, Detections
from logicad_perception.measures.frame import Affine, Frame
from logicad_perception.measures.shapes import Shape
from logicad_perception.settings import PATCH
from tests.appearance.test_memory_bank import SHOWN, bank

SHAPE = tuple(PATCH * side for side in SHOWN.shape)


def screws(*places):
    square = np.ones((PATCH, PATCH), bool)
    found = [[[Detection(Shape(square, PATCH * column, PATCH * row))]] for row, column in places]
    pixels, frame = np.full((*SHAPE, 3), 99, np.uint8), Frame(SHAPE, Affine.of(), Affine.of())
    return Detections(frame, pixels, np.ones(SHAPE, bool), {"screw": found})


STEADY, LOOSE = [(1, 1)] * 10, [(number % 2, number // 2) for number in range(10)]


@pytest.mark.parametrize(
    ("good", "rigid", "extra", "score", "count"),
    [
        (STEADY, True, (7, 8), 0.5, 1),
        (STEADY, True, (7, 8), 0.9, 2),
        (STEADY, True, (3, 3), 0.5, 2),
        (STEADY, False, (7, 8), 0.5, 2),
        (LOOSE, True, (7, 8), 0.5, 2),
    ],
    ids=["scenery", "a little odd", "near its place", "not located", "of no steady place"],
)
def test_only_what_looks_as_usual_far_from_a_steady_part_is_scenery(good, rigid, extra, score, count):
    appearance = Appearance.of([], bank(rigid), [screws(place) for place in good])
    compared = appearance.compare(screws((1, 1), extra), np.full((2, *SHOWN.shape), score), -1)
    assert len(compared.regions["screw"]) == count
