"""The maps from the pixels that parts are found in to the photo's, and to the first reference's."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from logicad_perception.arrays import Floats, Pixels
from logicad_perception.measures.shapes import Shape, axes
from logicad_rules.sources import Box


@dataclass(frozen=True, eq=False)
class Affine:
    """A map of points as x and y, by a 2 × 3 matrix. A pixel reaches from its index to the next."""

    matrix: Floats

    @classmethod
    def of(cls, scale: ArrayLike = 1, turn: float = 0, shift: ArrayLike = (0, 0)) -> "Affine":
        """Scales, turns clockwise about the origin by degrees, and then shifts."""
        matrix = np.empty((2, 3))
        matrix[:, :2], matrix[:, 2] = axes(turn).T * scale, shift
        return cls(matrix)

    def __call__(self, points: ArrayLike) -> Floats:
        return np.asarray(np.asarray(points) @ self.matrix[:, :2].T + self.matrix[:, 2])

    def then(self, other: "Affine") -> "Affine":
        matrix = other.matrix[:, :2] @ self.matrix
        matrix[:, 2] += other.matrix[:, 2]
        return Affine(matrix)

    @cached_property
    def inverse(self) -> "Affine":
        return Affine(cv2.invertAffineTransform(self.matrix))

    @cached_property
    def scale(self) -> float:
        return math.hypot(*self.matrix[:, 0])

    @cached_property
    def turn(self) -> float:
        return math.degrees(math.atan2(self.matrix[1, 0], self.matrix[0, 0]))

    def grid(self, rows: slice, columns: slice) -> list[Floats]:
        """The x and the y that these pixels' middles map to. Without a turn they are a row and a column."""
        y, x = (np.arange(each.start, each.stop) + 0.5 for each in (rows, columns))
        return [
            (across * x if across else 0) + (down * y[:, None] if down else 0) + shift
            for across, down, shift in self.matrix
        ]

    def cut(self, picture: Pixels, shape: ArrayLike) -> Pixels:
        """A picture of this shape, whose pixels this maps into `picture`. Its border is drawn out."""
        matrix = self.matrix.copy()
        matrix[:, 2] = self((0.5, 0.5)) - 0.5
        flags, size = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR, np.asarray(shape)[::-1].tolist()
        return cv2.warpAffine(picture, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def box(self, shape: Shape) -> Box:
        """The upright box around the mapped shape."""
        if self.turn:
            points, margin = self(shape.outline), self.scale / 2
            return Box(*(points.min(0) - margin).tolist(), *(points.max(0) + margin).tolist())
        return Box(*self([(shape.left, shape.top), (shape.right, shape.bottom)]).ravel().tolist())


@dataclass(frozen=True)
class Frame:
    """The pixels in which parts were found, of this `shape` in rows and columns.

    Outlines go through `to_photo`. Zones, `inspect`, `ignore` and all measures are stated in the first
    reference's pixels, and `to_reference` may only scale evenly, turn and shift.
    """

    shape: tuple[int, int]
    to_photo: Affine
    to_reference: Affine
