"""Where a zone lies in a frame."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.shapes import Shape
from logicad_rules.sources import Box


class Pose(NamedTuple):
    """An instance's center and clockwise angle. The angle repeats after `period`; with 0 it is void."""

    x: float
    y: float
    angle: float
    period: int

    def motion_from(self, before: "Pose") -> Affine:
        period = min(self.period, before.period)
        turn = wrap(self.angle - before.angle, period) if period else 0
        return Affine.of(shift=(-before.x, -before.y)).then(Affine.of(1, turn, (self.x, self.y)))


def wrap(angle: float, period: int, around: float = 0) -> float:
    """The angle that means the same, nearest to `around`."""
    return (angle - around + period / 2) % period - period / 2 + around


def corners(box: Box) -> Floats:
    """Clockwise from the top left."""
    return np.array(box, float)[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def contains(box: Box, x: Floats, y: Floats) -> Mask:
    """A point on the line between two cells belongs to the later one only."""
    return np.asarray(((box.left <= x) & (x < box.right)) & ((box.top <= y) & (y < box.bottom)))


@dataclass(frozen=True)
class PlacedZone:
    """A `box` on the first reference, and the map that takes it to where it lies in the frame."""

    box: Box
    to_frame: Affine

    @cached_property
    def corners(self) -> Floats:
        return self.to_frame(corners(self.box))

    @cached_property
    def window(self) -> tuple[slice, slice]:
        """The pixels of the box around it, without those left of the frame or above it."""
        left, top = np.floor(self.corners.min(0)).clip(0, 1e9).astype(int).tolist()
        right, bottom = np.ceil(self.corners.max(0)).clip(0, 1e9).astype(int).tolist()
        return np.s_[top:bottom, left:right]

    def holds(self, points: ArrayLike) -> Mask:
        return contains(self.box, *self.to_frame.inverse(np.reshape(points, (-1, 2))).T)

    def pixels_of(self, shape: Shape) -> int:
        """How many of the shape's pixels it holds."""
        rows, columns = self.window
        if not (rows.start < shape.bottom and shape.top < rows.stop):
            return 0
        if not (columns.start < shape.right and shape.left < columns.stop):
            return 0
        return self._cut(shape).area

    def shape(self, in_view: Mask) -> Shape:
        """Its pixels, as far as they are in view."""
        rows, columns = self.window
        return self._cut(Shape(in_view[rows, columns], columns.start, rows.start))

    def _cut(self, shape: Shape) -> Shape:
        inside = contains(self.box, *self.to_frame.inverse.grid(*shape.window))
        return Shape(shape.mask & inside, shape.left, shape.top)
