"""Colour and print, on a drawn label."""

import cv2
import numpy as np
import pytest

from logicad_perception.appearance.signatures import Example, Signatures
from logicad_perception.measures.detections import Detection
from logicad_perception.measures.shapes import Shape

LABEL = Detection(Shape(np.ones((60, 160), bool), 40, 50))


def label(text="Juice", colour=(190, 160, 70), gains=(1, 1, 1), slip=0):
    pixels = np.full((160, 240, 3), (120, 130, 140), np.uint8)
    pixels[LABEL.shape.window] = colour
    cv2.putText(pixels, text, (55 + slip, 92), cv2.FONT_HERSHEY_SIMPLEX, 1.3, (30, 30, 30), 3)
    return (pixels * np.array(gains)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def good():
    pictures = enumerate(label(slip=slip) for slip in (-1, 0, 1))
    return Signatures.of("label", [Example(n, each, each.mean((0, 1)), LABEL) for n, each in pictures])


def discolour(good, pixels):
    return good.colour_difference(pixels, pixels.mean((0, 1)), LABEL, -1)


@pytest.mark.parametrize("gains", [(0.7, 0.7, 0.7), (1.25, 1.25, 1.25), (1.1, 1, 0.9), (0.9, 1, 1.1)])
def test_other_light_is_no_other_colour(good, gains):
    assert discolour(good, label(gains=gains)) < 3


@pytest.mark.parametrize("colour", [(160, 190, 70), (190, 110, 70), (170, 170, 170)])
def test_another_colour_is_far_off(good, colour):
    assert discolour(good, label(colour=colour)) > 10


def test_a_bright_colour_that_clips_is_no_other_colour():
    bright = label(colour=(250, 220, 90))
    good = Signatures.of("label", [Example(0, bright, bright.mean((0, 1)), LABEL)])
    assert discolour(good, label(colour=(250, 220, 90), gains=(1.25, 1.25, 1.25))) < 3


def test_print_is_told_from_other_print_and_from_its_turned_self(good):
    assert good.print_match(label(slip=3), LABEL, -1) == pytest.approx((1, 0), abs=0.1)
    assert good.print_match(label()[::-1, ::-1].copy(), LABEL, -1) == pytest.approx((1, 180), abs=0.1)
    for wrong in (label("Vodka"), label(""), label()[:, ::-1].copy()):
        assert good.print_match(wrong, LABEL, -1)[0] < 0.7
