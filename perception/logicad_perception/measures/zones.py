"""Where a zone lies on a photo."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.shapes import Shape, axes
from logicad_rules.language.declarations import Box


@dataclass(frozen=True)
class Pose:
    """The center and angle of an instance. The angle repeats after `period`; with 0 it is void."""

    x: float
    y: float
    angle: float
    period: int

    @classmethod
    def of(cls, shape: Shape, period: int) -> "Pose":
        x, y = shape.center.tolist()
        return cls(x, y, shape.angle, period)


def wrap(angle: float, period: int, around: float = 0) -> float:
    """The angle that means the same, nearest to `around`."""
    return (angle - around + period / 2) % period - period / 2 + around


@dataclass(frozen=True)
class Placed:
    """A `box` on the canvas, turned clockwise about the origin by `turn` and then moved by `shift`."""

    box: Floats
    turn: float = 0
    shift: Floats | float = 0

    @classmethod
    def at(cls, box: Box, scale: float) -> "Placed":
        return cls(np.array(box, float) * scale)

    def following(self, before: Pose, now: Pose) -> "Placed":
        turn = wrap(now.angle - before.angle, now.period) if now.period else 0
        return Placed(self.box, turn, np.subtract((now.x, now.y), (before.x, before.y) @ axes(turn)))

    @property
    def corners(self) -> Floats:
        """Clockwise from the top left."""
        corners: Floats = self.box[[[0, 1], [2, 1], [2, 3], [0, 3]]] @ axes(self.turn) + self.shift
        return corners

    @cached_property
    def window(self) -> tuple[slice, slice]:
        """The pixels of the box around it, without those left of the canvas or above it."""
        left, top = np.floor(self.corners.min(0)).clip(0, 1e9).astype(int).tolist()
        right, bottom = np.ceil(self.corners.max(0)).clip(0, 1e9).astype(int).tolist()
        return np.s_[top:bottom, left:right]

    def is_within(self, size: tuple[int, int]) -> bool:
        """Whether its middle lies on a photo of this width and height."""
        middle = self.corners.mean(0)
        return bool(np.all((middle >= 0) & (middle <= size)))

    def holds(self, points: Floats) -> Mask:
        """A point on the line between two cells belongs to the later one only."""
        upright = (points - self.shift) @ axes(self.turn).T
        x, y = upright[..., 0], upright[..., 1]
        left, top, right, bottom = self.box
        return np.asarray((left <= x) & (x < right) & (top <= y) & (y < bottom))

    def pixels_of(self, shape: Shape) -> int:
        """How many of the shape's pixels it holds."""
        rows, columns = self.window
        if not (rows.start < shape.bottom and shape.top < rows.stop):
            return 0
        if not (columns.start < shape.right and shape.left < columns.stop):
            return 0
        return int(self.holds(np.argwhere(shape.mask)[:, ::-1] + (shape.left + 0.5, shape.top + 0.5)).sum())

    def shape(self, inspected: Mask) -> Shape:
        """Its pixels, as far as they are inspected."""
        rows, columns = self.window
        box = Shape(inspected[rows, columns], columns.start, rows.start)
        points = np.stack(np.meshgrid(np.arange(box.left, box.right), np.arange(box.top, box.bottom)), -1)
        return Shape(self.holds(points + 0.5) & box.mask, box.left, box.top)
