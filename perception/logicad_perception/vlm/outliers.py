"""Local Outlier Factor over a handful of descriptions."""

from collections.abc import Sequence

import numpy as np

FEWEST = 3

# Texts nearer than this cosine distance count as equally near. Otherwise any text would be an outlier beside
# two identical ones, even one that differs in just the word that reports a defect.
_ALIKE = 0.2


def outlier(distances: Sequence[Sequence[float]]) -> int | None:
    """The one text that stands furthest apart, if any does, given the cosine distance between each pair."""
    apart = np.maximum(distances, _ALIKE)
    if len(apart) < FEWEST or apart.max() == _ALIKE:
        return None
    from sklearn.neighbors import LocalOutlierFactor

    np.fill_diagonal(apart, 0)
    # With the usual count, each text's neighbours are all the others, and the odd one scores as normal.
    factor = LocalOutlierFactor(n_neighbors=(len(apart) - 1) // 2, metric="precomputed")
    labels = factor.fit_predict(apart)
    furthest = int(factor.negative_outlier_factor_.argmin())
    return furthest if labels[furthest] == -1 else None
