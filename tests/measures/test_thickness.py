import cv2
import numpy as np
import pytest
from pytest import approx

from logicad_perception.measures.thickness import thickest, thinnest


def line(points, width=20):
    return cv2.polylines(np.zeros((400, 400), np.uint8), [np.array(points, np.int32)], False, 1, width)


def arc(start, end):
    return cv2.ellipse2Poly((200, 200), (150, 150), 0, start, end, 2)


@pytest.mark.parametrize("path", [arc(0, 90), arc(30, 210), arc(45, 345)], ids=["bent", "U", "C"])
def test_a_bend_is_no_neck_and_hides_none(path):
    assert (thinnest(line(path)), thickest(line(path))) == approx((20, 20), abs=2)
    for place in path[14:-14:5].tolist():
        necked = cv2.circle(line(path), place, 16, 0, -1) | line(path, 4)
        assert thinnest(necked) == approx(4, abs=2), place


@pytest.mark.parametrize(("heads", "neck"), [([100, 220], 4), ([100], 10)], ids=["dumbbell", "paddle"])
def test_a_short_part_has_two_ends(heads, neck):
    mask = line([(100, 200), (260, 200)], neck)
    for x in heads:
        cv2.circle(mask, (x, 200), 50, 1, -1)
    assert (thinnest(mask), thickest(mask)) == approx((neck, 100), abs=2)


@pytest.mark.parametrize("size", [(1, 1), (1, 50), (61, 61), (161, 240)])
def test_a_block_is_as_thick_as_its_shorter_side(size):
    assert thinnest(np.ones(size, bool)) == thickest(np.ones(size, bool)) == size[0]
