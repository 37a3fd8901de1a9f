"""Where two sets of shapes come closest."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from logicad_perception.arrays import Floats
from logicad_perception.measures.shapes import Shape, axes
from logicad_perception.measures.zones import wrap


class Approach(NamedTuple):
    """`distances` run from each point of the `first` shape's outline to the `second` shape."""

    first: Shape
    second: Shape
    distances: Floats

    @property
    def gap(self) -> float:
        return 0 if self.first.covers(self.second.outline[0]) else max(0, float(self.distances.min()) - 1)

    def contact(self, turn: float) -> float:
        """Where along the second shape's side they meet, from 0 at its top or left after a `turn`, to 1."""
        meeting = self.first.outline[self.distances <= self.distances.min() + 2].mean(0)
        frame = axes(wrap(self.second.angle, 90, -turn))
        corners = self.second.outline @ frame.T
        shares = (frame @ meeting - corners.min(0)) / np.maximum(np.ptp(corners, axis=0), 1)
        # It meets the side that it lies farthest towards. The other share runs along that side.
        outward = np.abs(shares - 0.5) * np.ptp(corners, axis=0) - np.ptp(corners, axis=0) / 2
        return float(shares[outward.argmin()].clip(0, 1))


def closest(firsts: Sequence[Shape], seconds: Sequence[Shape]) -> Approach | None:
    """The closest pair of two different shapes, if there is one."""
    one, other = (np.array([(s.left, s.top, s.right, s.bottom) for s in each]) for each in (firsts, seconds))
    apart = np.maximum(one[:, None, :2] - other[:, 2:], other[:, :2] - one[:, None, 2:]).clip(0)
    # No two shapes are closer than their boxes, which spares measuring most pairs.
    least, best = np.linalg.norm(apart, axis=2), None
    for row, column in zip(*np.unravel_index(least.argsort(None, stable=True), least.shape), strict=True):
        if best and least[row, column] >= best.gap:
            break
        if (first := firsts[row]) is not (second := seconds[column]):
            pair = Approach(first, second, _distances(first.outline, second))
            best = pair if not best or pair.gap < best.gap else best
    return best


def _distances(points: Floats, shape: Shape) -> Floats:
    """From each point to the nearest pixel of the shape."""
    pixels = points.astype(int)
    origin = np.minimum(pixels.min(0), (shape.left, shape.top))
    width, height = np.maximum(pixels.max(0) + 1, (shape.right, shape.bottom)) - origin
    outside = np.ones((height, width), np.uint8)
    outside[Shape(shape.mask, shape.left - origin[0], shape.top - origin[1]).window] = ~shape.mask
    x, y = (pixels - origin).T
    return np.asarray(cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[y, x])
