"""How far the unmarked scenery has moved since the first reference."""

from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Labels, Mask, Pixels, shrink
from logicad_perception.measures.shapes import regions

_COARSER = 2
# In grey levels. Weaker edges are noise, or the soft shadows that go along with a misplaced part.
_FAINT = 12
# Shares of the longer side: how far it may move, and how far from a part its own rim or shadow may reach.
_FARTHEST = 0.1
_CLEARANCE = 0.05
# The edges must cover this share of the photo, and correlate so well with the reference's.
_FEWEST_EDGES = 0.01
_MATCH = 0.5
# Scenery that repeats, as a pegboard or rails do, fits nearly as well elsewhere.
_RIVAL = 0.8


@dataclass(frozen=True)
class Scenery:
    """`edges` is the strength of the edges that are clear of all parts."""

    edges: Floats

    @classmethod
    def of(cls, pixels: Pixels, labels: Labels, inspected: Mask) -> "Scenery":
        grey = shrink(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), _COARSER)
        steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).astype(np.float32)
        free = (labels[::_COARSER, ::_COARSER] == 0).astype(np.uint8)
        clear = cv2.distanceTransform(free, cv2.DIST_L2, 3) > _CLEARANCE * max(grey.shape)
        clear &= cv2.erode(inspected[::_COARSER, ::_COARSER].astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
        # The root keeps one glint from outweighing many plain edges.
        return cls(cv2.GaussianBlur(np.sqrt(np.maximum(steps - _FAINT, 0)) * clear, (0, 0), 1.5))

    def shift_from(self, before: "Scenery") -> tuple[float, float] | None:
        """Right and down, in pixels of the canvas. None, unless most of it has clearly moved as one."""
        if min(np.mean(each.edges > 0.5) for each in (self, before)) < _FEWEST_EDGES:
            return None
        reach = round(_FARTHEST * max(self.edges.shape))
        fits = cv2.matchTemplate(np.pad(self.edges, reach), before.edges, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(fits)
        if best < _MATCH or {x, y} & {0, 2 * reach}:
            return None
        peak, *rivals = regions(fits >= _RIVAL * best)
        if rivals or max(peak.mask.shape) > reach:
            return None
        across, down = x + _vertex(fits[y, x - 1 : x + 2]), y + _vertex(fits[y - 1 : y + 2, x])
        return _COARSER * (across - reach), _COARSER * (down - reach)


def _vertex(fits: Floats) -> float:
    """How far from the middle one of three the parabola through them peaks."""
    before, middle, after = fits.tolist()
    return float((after - before) / (2 * (2 * middle - before - after) + 1e-9))
