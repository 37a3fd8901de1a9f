"""What resembles nothing on the references."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logicad_perception.parts.arrays import Floats, Mask
from logicad_perception.parts.canvas import PATCH
from logicad_perception.parts.shapes import Shape, regions

_KEPT = 2500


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
        return np.subtract(1, (features @ self.features.T).max(1))


def find_foreign(distances: Floats, judged: Mask) -> list[Shape]:
    """`distances` has a value for each patch, which counts where the patch is `judged`."""
    if not judged.any():
        return []
    odd = judged & (distances > np.median(distances[judged]) + 0.27)
    return regions(odd.repeat(PATCH, 0).repeat(PATCH, 1), 2 * PATCH**2)
