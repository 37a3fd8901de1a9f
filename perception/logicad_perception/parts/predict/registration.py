"""Registration of the unmarked scenery with the first reference's, by cross-correlating their edges."""

from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Labels, Mask, Pixels, shrink
from logicad_perception.measures.shapes import regions
from logicad_perception.settings import SETTINGS

_COARSER = 2


@dataclass(frozen=True)
class EdgeMap:
    """`edges` is the strength of the edges that are clear of all parts."""

    edges: Floats

    @classmethod
    def of(cls, pixels: Pixels, labels: Labels, inspected: Mask) -> "EdgeMap":
        grey = shrink(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), _COARSER)
        steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).astype(np.float32)
        free = (labels[::_COARSER, ::_COARSER] == 0).astype(np.uint8)
        clear = cv2.distanceTransform(free, cv2.DIST_L2, 3) > SETTINGS.clearance * max(grey.shape)
        clear &= cv2.erode(inspected[::_COARSER, ::_COARSER].astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
        # The root keeps one glint from outweighing many plain edges.
        return cls(cv2.GaussianBlur(np.sqrt(np.maximum(steps - SETTINGS.faint_edge, 0)) * clear, (0, 0), 1.5))

    def shift_from(self, before: "EdgeMap") -> tuple[float, float] | None:
        """Right and down, in pixels of the canvas. None, unless most of it has clearly moved as one."""
        if min(np.mean(each.edges > 0.5) for each in (self, before)) < SETTINGS.fewest_edges:
            return None
        reach = round(SETTINGS.farthest_shift * max(self.edges.shape))
        fits = cv2.matchTemplate(np.pad(self.edges, reach), before.edges, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(fits)
        if best < SETTINGS.least_match or {x, y} & {0, 2 * reach}:
            return None
        peak, *rivals = regions(fits >= SETTINGS.rival_match * best)
        if rivals or max(peak.mask.shape) > reach:
            return None
        across, down = x + _vertex(fits[y, x - 1 : x + 2]), y + _vertex(fits[y - 1 : y + 2, x])
        return _COARSER * (across - reach), _COARSER * (down - reach)


def _vertex(fits: Floats) -> float:
    """How far from the middle one of three the parabola through them peaks."""
    before, middle, after = fits.tolist()
    return float((after - before) / (2 * (2 * middle - before - after) + 1e-9))
