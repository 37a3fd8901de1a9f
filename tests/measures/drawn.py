"""Detections drawn as masks, with no model."""

from pathlib import Path

import cv2
import numpy as np

from logicad_perception.measures.detections import Detection, Detections
from logicad_perception.measures.frame import Affine, Frame
from logicad_perception.measures.measured import MeasuredParts
from logicad_perception.measures.shapes import Shape
from logicad_perception.measures.view import View
from logicad_perception.parts.references import read_marked
from logicad_rules import loads
from logicad_rules.learning.catalogue import all_measures

SIZE = (800, 600)
PHOTO = Frame(SIZE[::-1], Affine.of(), Affine.of())


def box(left, top, right, bottom, *kinds):
    return Detection(Shape(np.ones((bottom - top, right - left), bool), left, top), kinds)


def disc(x, y, radius=30, *kinds):
    mask = cv2.circle(np.zeros(SIZE[::-1], np.uint8), (x, y), radius, 1, -1)
    return Detection(Shape.of(mask), kinds, period=0)


def detections(file, frame=PHOTO, colour=(0, 0, 0), maps=None, scalars=None, **parts):
    """An instance is a detection, or the list of the ways to read it."""
    regions = {
        name: [each if isinstance(each, list) else [[each]] for each in parts.get(name, ())]
        for name in (*(name for name, part in file.parts.items() if not part.selection), "foreign")
    }
    pixels = np.full((*frame.shape, 3), colour, np.uint8)
    in_view = View(file.inspect, file.ignore).mask(frame, SIZE)
    return Detections(frame, pixels, in_view, regions, maps=maps or {}, scalars=scalars or {})


class Product:
    """A rule file, and what its first reference shows."""

    def __init__(self, text, folder=None, **first):
        self.rules, self._first = loads(text, Path(folder or ".", "drawn.logic")), first
        reference = None
        if first:
            cv2.imwrite(str(folder / "first.bmp"), np.zeros(SIZE[::-1], np.uint8))
            file = loads(text + '\nreference "first.bmp"', self.rules.file.path).file
            reference = read_marked(file.references[0], file, None)
        self.parts = MeasuredParts(self.rules, self, reference)

    def detect(self, photo):
        return detections(self.rules.file, **self._first)

    def observe(self, entries=None, **drawn):
        return self.parts.facts_of(detections(self.rules.file, **drawn), entries)

    def values(self, **drawn):
        values = self.observe(all_measures(self.rules.file), **drawn).values
        return {str(entry): value for entry, value in values.items()}

    def check(self, **drawn):
        return self.rules.check(self.observe(**drawn).facts)
