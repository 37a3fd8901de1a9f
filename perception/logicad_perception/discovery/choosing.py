"""Which few good photos stand for the rest, and whether all of them show one product."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, squareform

from logicad_perception.arrays import Floats, patches
from logicad_perception.discovery.survey import Shot
from logicad_perception.discovery.thresholds import THRESHOLDS
from logicad_perception.settings import PATCH
from logicad_rules import LogicadError
from logicad_rules.sources import listing


def of_one_product(shots: Sequence[Shot]) -> list[Shot]:
    """Without a few strays, which learning will name. More of them are an error."""
    labels = fcluster(
        linkage(squareform(_differences(shots)), "average"), THRESHOLDS.other_product, "distance"
    )
    usual = [shot for shot, label in zip(shots, labels, strict=True) if label == np.bincount(labels).argmax()]
    if len(others := [shot.name for shot in shots if shot not in usual]) > THRESHOLDS.strays * len(shots):
        raise LogicadError(
            f"the photos seem to show different products or views: {listing(others, 3)} "
            f"{'are' if others[1:] else 'is'} unlike `{usual[0].name}`; learn a rule file for each"
        )
    return usual


def typical(shots: Sequence[Shot]) -> list[Shot]:
    """The medoids of their colour histograms, so that each kind has one. The most central comes first."""
    counts = (cv2.calcHist([each.pixels], [0, 1, 2], None, [6] * 3, [0, 256] * 3) for each in shots)
    roots = np.sqrt([each.ravel() for each in counts])
    distances = cdist(roots, roots)

    def cost(chosen: tuple[int, ...]) -> tuple[bool, float]:
        # A photo that stands for itself alone may be a bad one.
        sizes = np.bincount(distances[list(chosen)].argmin(0), minlength=len(chosen))
        return bool(sizes.min() < 2), float(distances[list(chosen)].min(0).sum())

    best = min(combinations(range(len(shots)), min(THRESHOLDS.typical_photos, len(shots))), key=cost)
    return [shots[index] for index in sorted(best, key=lambda index: distances[index].sum())]


def _differences(shots: Sequence[Shot]) -> Floats:
    """For each two, the mean cosine distance from a patch with an edge to the other's nearest patch."""
    busy = [patches(each.edges, PATCH // 2).mean((2, 3)).ravel() + 1e-3 for each in shots]
    table = np.zeros((len(shots), len(shots)))
    for one, two in combinations(range(len(shots)), 2):
        distances = 1 - shots[one].features @ shots[two].features.T
        there, back = np.average(distances.min(1), 0, busy[one]), np.average(distances.min(0), 0, busy[two])
        table[one, two] = table[two, one] = (there + back) / 2
    return table
