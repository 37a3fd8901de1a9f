"""How far the unmarked scenery has moved since the first reference."""

from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.parts.arrays import Floats, Labels, Mask, Pixels
from logicad_perception.parts.canvas import PATCH, shrink

_COARSER = 2
# In grey levels. Weaker edges are noise, or the soft shadows that go along with a misplaced part.
_FAINT = 12
# As a share of the longer side.
_FARTHEST = 0.1
# The edges must cover this share of the photo, and correlate so well with the reference's.
_FEWEST_EDGES = 0.01
_MATCH = 0.5


@dataclass(frozen=True)
class Scenery:
    """`edges` is the strength of the edges that are clear of all parts."""

    edges: Floats

    @classmethod
    def of(cls, pixels: Pixels, labels: Labels, inspected: Mask) -> "Scenery":
        grey = shrink(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), _COARSER)
        steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).astype(np.float32)
        taken = ((labels > 0) | ~inspected)[::_COARSER, ::_COARSER].astype(np.uint8)
        clear = cv2.dilate(taken, np.ones((PATCH // _COARSER + 1,) * 2, np.uint8)) == 0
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
        across, down = x + _vertex(fits[y, x - 1 : x + 2]), y + _vertex(fits[y - 1 : y + 2, x])
        return _COARSER * (across - reach), _COARSER * (down - reach)


def _vertex(fits: Floats) -> float:
    """How far from the middle one of three the parabola through them peaks."""
    before, middle, after = fits.tolist()
    return float((after - before) / (2 * (2 * middle - before - after) + 1e-9))
