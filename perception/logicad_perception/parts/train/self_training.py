"""Self-training: the good photos have no marks, so a first head labels them for the second."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logicad_perception.arrays import Floats, Labels, Mask
from logicad_perception.parts.predict.head import Head
from logicad_perception.parts.train.annotations import UNLABELLED
from logicad_perception.parts.train.fit_head import fit_head, surroundings
from logicad_perception.settings import CELLS, PATCH, SETTINGS


class GoodFeatures(NamedTuple):
    """Of the patches that are `shown` on each good photo. If `rigid`, a patch is the same place on all."""

    photos: Sequence[Floats]
    shown: Mask
    rigid: bool


def self_train(features: Floats, targets: Labels, labels: int, good: GoodFeatures) -> Head:
    if len(good.photos) < SETTINGS.fewest_good:
        return fit_head(features, targets, labels)
    first = fit_head(features, targets, labels, SETTINGS.steps // 3)
    # The last two labels are anomalies, which good photos do not show.
    known = np.array([first.probabilities(each, good.shown)[:-2] + 1e-6 for each in good.photos])
    known /= known.sum(1, keepdims=True)
    mean, side = known.mean(0), PATCH // CELLS
    usual = np.where(good.rigid & (mean.max(0) >= SETTINGS.steady_probability), mean.argmax(0), UNLABELLED)
    cells = np.where(known.max(1) >= SETTINGS.sure_probability, known.argmax(1), usual).astype(np.uint8)
    guessed = [surroundings(each.repeat(side, 0).repeat(side, 1), good.shown) for each in cells]
    return fit_head(np.concatenate([features, *good.photos]), np.concatenate([targets, *guessed]), labels)
