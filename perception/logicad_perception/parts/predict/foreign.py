"""Foreign objects: what resembles nothing on the references.

Two signs are read together: a patch's distance from a coreset, and the head's probability of an
anomaly. Either can be wrong alone, on a good part's natural variety or on a trick of the light.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask, shrink
from logicad_perception.measures.shapes import Shape, regions
from logicad_perception.parts.predict.head import cells_of
from logicad_perception.settings import CELLS, PATCH, SETTINGS


@dataclass(frozen=True)
class Coreset:
    """A greedy coreset of the patch features of the references, in any light."""

    features: Floats

    @classmethod
    def of(cls, samples: Sequence[Floats]) -> "Coreset":
        kept = samples[0][:: 1 + len(samples[0]) * 4 // SETTINGS.coreset]
        share = (SETTINGS.coreset - len(kept)) // (len(samples) - 1)
        for features in samples[1:]:
            kept = np.concatenate([kept, features[np.argsort(-cls(kept).distances(features))[:share]]])
        return cls(kept)

    def distances(self, features: Floats) -> Floats:
        nearest: Floats = (features @ self.features.T).max(1)
        return 1 - nearest

    def distances_near(self, odd: Mask, features: Floats, shown: Mask) -> Floats:
        """On the grid. Away from the `odd` patches, a sample tells the usual distance and stands for all."""
        sampled = np.zeros(shown.shape, bool)
        sampled[shown] = np.arange(len(features)) % SETTINGS.usual_sample == 0
        wanted = shown & (sampled | cv2.dilate(odd.astype(np.uint8), np.ones((3, 3), np.uint8)).view(bool))
        distances = np.zeros(shown.shape, np.float32)
        distances[wanted] = self.distances(features[wanted[shown]])
        distances[shown & ~wanted] = np.median(distances[sampled])
        return distances


def is_other_product(distances: Floats, shown: Mask, in_view: Mask) -> bool:
    return _usual(distances, _judged(shown, in_view)) > SETTINGS.other_product


def find_foreign(
    distances: Floats, shown: Mask, in_view: Mask, anomalous: Floats, impostors: Sequence[Shape]
) -> list[Shape]:
    """`distances` are of the patches that are `shown`. `anomalous` is the head's verdict on each cell."""
    judged, cells = _judged(shown, in_view), shrink(in_view * np.uint8(255), PATCH // CELLS) // 255
    # What the edge of the view cuts may be scenery that the references just miss. Only its distance counts.
    inner = cv2.erode(np.pad(cells, 1), np.ones((3, 3), np.uint8))[1:-1, 1:-1] > 0
    excess = np.where(judged, distances - _usual(distances, judged), 0)
    found = np.zeros(anomalous.shape, bool)
    for region in regions(excess > SETTINGS.sure_excess, 2):
        large = _enlarged(region, CELLS)
        found[large.window] |= large.mask
    excess = excess.repeat(CELLS, 0).repeat(CELLS, 1)
    suspect = anomalous > SETTINGS.foreign_probability
    for impostor in impostors:
        suspect[cells_of(impostor)] = True
    for region in regions(suspect & (excess != 0), SETTINGS.fewest_foreign_cells):
        if (
            excess[region.window][region.mask].max() > SETTINGS.odd_excess
            and inner[region.window][region.mask].all()
        ):
            found[region.window] |= region.mask
    joined = cv2.morphologyEx(found.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return [_enlarged(region, PATCH // CELLS) for region in regions(joined)]


def _judged(shown: Mask, in_view: Mask) -> Mask:
    return np.asarray(shown & (shrink(in_view * np.uint8(255), PATCH) > 0.7 * 255))


def _usual(distances: Floats, judged: Mask) -> float:
    return max(SETTINGS.least_usual, float(np.median(distances[judged])) if judged.any() else 0)


def _enlarged(shape: Shape, factor: int) -> Shape:
    return Shape(shape.mask.repeat(factor, 0).repeat(factor, 1), shape.left * factor, shape.top * factor)
