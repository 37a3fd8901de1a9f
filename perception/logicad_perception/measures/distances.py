"""Where two sets of shapes come closest."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from logicad_perception.arrays import Floats
from logicad_perception.measures.shapes import Shape, axes
from logicad_perception.measures.zones import wrap

_FEW_PAIRS = 200_000


class Pair(NamedTuple):
    gap: float
    first: Shape
    second: Shape

    def contact(self, turn: float) -> float:
        """Where along the second shape's side they meet, from 0 at its top or left after a `turn`, to 1."""
        distances = _distances(self.first.outline, self.second)
        meeting = self.first.outline[distances <= distances.min() + 2].mean(0)
        frame = axes(wrap(self.second.angle, 90, -turn))
        corners = self.second.outline @ frame.T
        shares = (frame @ meeting - corners.min(0)) / np.maximum(np.ptp(corners, axis=0), 1)
        # It meets the side that it lies farthest towards. The other share runs along that side.
        outward = np.abs(shares - 0.5) * np.ptp(corners, axis=0) - np.ptp(corners, axis=0) / 2
        return float(shares[outward.argmin()].clip(0, 1))


def closest(firsts: Sequence[Shape], seconds: Sequence[Shape]) -> Pair | None:
    """The closest pair of two different shapes, if there is one."""
    if len(firsts) == len(seconds) == 1:
        return _pair(firsts[0], seconds[0])
    one, other = (np.array([(s.left, s.top, s.right, s.bottom) for s in each]) for each in (firsts, seconds))
    apart = np.maximum(one[:, None, :2] - other[:, 2:], other[:, :2] - one[:, None, 2:]).clip(0)
    # No two shapes are closer than their boxes, which spares measuring most pairs.
    least, best = np.linalg.norm(apart, axis=2), None
    for row, column in zip(*np.unravel_index(least.argsort(None, stable=True), least.shape), strict=True):
        if best and least[row, column] >= best.gap:
            break
        pair = _pair(firsts[row], seconds[column])
        if pair and (not best or pair.gap < best.gap):
            best = pair
    return best


def _pair(first: Shape, second: Shape) -> Pair | None:
    if first is second:
        return None
    if first.overlap(second, filled=False):
        return Pair(0, first, second)
    return Pair(max(0, float(_distances(first.border, second).min()) - 1), first, second)


def _distances(points: Floats, shape: Shape) -> Floats:
    """From each point to the nearest pixel of the shape."""
    # Small shapes, of which rules compare many pairs, are quicker point by point.
    if len(points) * len(shape.border) < _FEW_PAIRS:
        distances = cv2.batchDistance(points, shape.border, cv2.CV_32F, K=1)[0].ravel()
        x, y = (points - (shape.left, shape.top)).T
        near = (x > 0) & (x < shape.mask.shape[1]) & (y > 0) & (y < shape.mask.shape[0])
        distances[near] *= ~shape.mask[y[near].astype(int), x[near].astype(int)]
        return distances
    pixels = points.astype(int)
    origin = np.minimum(pixels.min(0), (shape.left, shape.top))
    width, height = np.maximum(pixels.max(0) + 1, (shape.right, shape.bottom)) - origin
    outside = np.ones((height, width), np.uint8)
    outside[Shape(shape.mask, shape.left - origin[0], shape.top - origin[1]).window] = ~shape.mask
    x, y = (pixels - origin).T
    return np.asarray(cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[y, x])
