"""What resembles nothing on the references.

Two signs are read together: how far a patch's features are from all that the references show, and the head's
chance for a stray. Either can be wrong alone, on a good part's natural variety or on a trick of the light.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.shapes import Shape, regions
from logicad_perception.parts.canvas import PATCH
from logicad_perception.parts.head import CELLS, cells_of

_KEPT = 1600

# Cosine distances. The usual one is the photo's own median, since other light moves every patch at once.
_LEAST_USUAL = 0.15
_OTHER_PRODUCT = 0.39
# How far beyond the usual a patch must be: when the head sees a stray in it, and when it does not.
_ODD = 0.14
_UNHEARD_OF = 0.32
_STRAY = 0.3
_FEWEST_CELLS = 4


@dataclass(frozen=True)
class Memory:
    """Features that span all that the references show, in any light."""

    features: Floats

    @classmethod
    def of(cls, scenes: Sequence[Floats]) -> "Memory":
        kept = scenes[0][:: 1 + len(scenes[0]) * 4 // _KEPT]
        share = (_KEPT - len(kept)) // (len(scenes) - 1)
        for features in scenes[1:]:
            kept = np.concatenate([kept, features[np.argsort(-cls(kept).distances(features))[:share]]])
        return cls(kept)

    def distances(self, features: Floats) -> Floats:
        nearest: Floats = (features @ self.features.T).max(1)
        return 1 - nearest


def is_other_product(distances: Floats, judged: Mask) -> bool:
    return _usual(distances, judged) > _OTHER_PRODUCT


def find_foreign(
    distances: Floats, judged: Mask, strays: Floats, impostors: Sequence[Shape], inner: Mask
) -> list[Shape]:
    """`distances` count for the patches that are `judged`. `strays` is the head's chance in each cell.

    The `inner` cells are those clear of the edge of what is inspected. What that edge cuts may be scenery
    that the references just miss, so only its distance can make it foreign.
    """
    excess = np.where(judged, distances - _usual(distances, judged), 0)
    found = np.zeros(strays.shape, bool)
    for region in regions(excess > _UNHEARD_OF, 2):
        cells = _enlarged(region, CELLS)
        found[cells.window] |= cells.mask
    excess = excess.repeat(CELLS, 0).repeat(CELLS, 1)
    suspect = strays > _STRAY
    for impostor in impostors:
        suspect[cells_of(impostor)] = True
    for region in regions(suspect & (excess != 0), _FEWEST_CELLS):
        if excess[region.window][region.mask].max() > _ODD and inner[region.window][region.mask].all():
            found[region.window] |= region.mask
    joined = cv2.morphologyEx(found.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return [_enlarged(region, PATCH // CELLS) for region in regions(joined)]


def _usual(distances: Floats, judged: Mask) -> float:
    return max(_LEAST_USUAL, float(np.median(distances[judged])) if judged.any() else 0)


def _enlarged(shape: Shape, factor: int) -> Shape:
    return Shape(shape.mask.repeat(factor, 0).repeat(factor, 1), shape.left * factor, shape.top * factor)
