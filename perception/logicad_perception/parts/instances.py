"""From labelled pixels to the instances of a part."""

import cv2
import numpy as np

from logicad_perception.parts.arrays import Labels, Mask
from logicad_perception.parts.canvas import PATCH
from logicad_perception.parts.patterns import Pattern
from logicad_perception.parts.shapes import Shape, disc, regions
from logicad_perception.parts.splitting import split

# Shares of the smallest marked instance: below these, a region is a speck, no instance, and perhaps none.
_SPECK = 0.03
_POSSIBLE = 0.2
_SURE = 0.3


def find_instances(labels: Labels, pattern: Pattern) -> list[list[list[Shape]]]:
    """For each region of the part, the ways to read it as instances, the likeliest first."""
    own = Shape.of(labels == pattern.label)
    if not own.area:
        return []
    # Opening takes off the fringes and hairlines that would join instances, or stretch an edge.
    brush = disc(int(np.clip(pattern.thickness / 12, 1, 4)))
    opened = cv2.morphologyEx(np.pad(own.mask, 1).astype(np.uint8), cv2.MORPH_OPEN, brush)[1:-1, 1:-1]
    if pattern.bulk:
        return [[[region.inside(own)]] for region in regions(opened, min(_SURE * pattern.smallest, PATCH**2))]

    visible = np.zeros(opened.shape, bool)
    for region in regions(opened, _SPECK * pattern.smallest):
        visible[region.window] |= region.mask
    readings = []
    for region in _with_cover(visible, labels[own.window], pattern):
        share = np.count_nonzero(visible[region.window] & region.mask) / pattern.smallest
        if share >= _SURE:
            readings.append(split(region.inside(own), pattern.shapes))
        elif share >= _POSSIBLE:
            readings.append([[], [region.inside(own)]])
    return readings


def _with_cover(visible: Mask, labels: Labels, pattern: Pattern) -> list[Shape]:
    """The regions of a part, which goes on under whatever lies on top of it."""
    if not pattern.covering:
        return regions(visible)
    cover = np.zeros(256, np.uint8)
    cover[list(pattern.covering)] = 1
    # Grown a little, to bridge the seam that opening left between the two.
    grown = cv2.dilate(cv2.LUT(labels, cover), disc(2)).astype(bool)
    found = []
    for region in regions(visible | grown):
        seen = Shape.of(visible[region.window] & region.mask)
        if seen.area:
            rows = np.flatnonzero(seen.mask.any(1))
            first, last = seen.mask[rows].argmax(1), seen.mask.shape[1] - 1 - seen.mask[rows, ::-1].argmax(1)
            ends = np.c_[np.r_[first, last] + seen.left, np.r_[rows, rows] + seen.top].astype(np.int32)
            hull = cv2.fillConvexPoly(np.zeros(region.mask.shape, np.uint8), cv2.convexHull(ends), (1,))
            whole = visible[region.window] | hull.astype(bool)
            found.append(region.where(whole))
    return found
