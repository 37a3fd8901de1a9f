"""Fitting each part's shape prior, and the classifier of its kinds."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from logicad_perception.arrays import Floats
from logicad_perception.measures.shapes import ELONGATED, Shape
from logicad_perception.measures.thickness import thickest
from logicad_perception.measures.zones import wrap
from logicad_perception.parts.predict.kinds import COLOURS, Kinds
from logicad_perception.parts.predict.shape_prior import ShapePrior
from logicad_perception.parts.references import References
from logicad_perception.parts.train.annotations import Annotation
from logicad_perception.settings import SETTINGS
from logicad_rules.sources import Part


def fit_prior(
    part: Part, references: References, marks: Sequence[Annotation], kinds: Kinds | None
) -> ShapePrior:
    shapes = [Shape(each.shape.filled) for each in marks]
    sizes: list[Shape] = []
    for shape in sorted(shapes, key=lambda shape: shape.area):
        if not sizes or shape.area > 1.2 * sizes[-1].area:
            sizes.append(shape)
    if np.median([np.divide(*shape.extent) for shape in shapes]) >= ELONGATED:
        period = 180
    else:
        period = 90 if np.mean([shape.rectangular for shape in shapes]) > 0.5 else 0
    return ShapePrior(
        part.name,
        references.label(part.name),
        part.bulk,
        tuple(sorted({references.label(name) for each in marks for name in each.covering})),
        min(each.visible.area for each in marks),
        float(np.median([thickest(each.visible.mask) for each in marks])),
        tuple(sizes),
        period,
        90 if period == 180 and abs(wrap(shapes[0].angle, 180)) > 45 else 0,
        kinds,
    )


def fit_kinds(examples: Sequence[tuple[str, Floats]]) -> Kinds:
    """Colour is whitened. Features are reduced to the directions that linear discriminant analysis finds."""
    names = tuple(dict.fromkeys(name for name, _ in examples))
    classes, rows = (
        np.array([names.index(name) for name, _ in examples]),
        np.array([row for _, row in examples]),
    )
    means = np.array([rows[classes == index].mean(0) for index in range(len(names))])
    scatter = rows - means[classes]
    projection = np.zeros((rows.shape[1], COLOURS + len(names) - 1))
    projection[:COLOURS, :COLOURS] = _whitening(scatter[:, :COLOURS], 2.5)
    if len(names) > 1:
        analysis = LinearDiscriminantAnalysis("lsqr", SETTINGS.kind_shrinkage)
        weights = analysis.fit(rows[:, COLOURS:], classes).coef_
        plane = (weights[1:] - weights[0] if len(names) > 2 else weights).T
        plane = plane @ _whitening(scatter[:, COLOURS:] @ plane, 1e-3)
        nearest, apart = pdist(means[:, COLOURS:] @ plane).min(), SETTINGS.kinds_apart
        projection[COLOURS:, COLOURS:] = plane * apart / max(nearest, apart)
    return Kinds(names, projection, means @ projection)


def _whitening(scatter: Floats, least_spread: float) -> Floats:
    covariance = np.cov(scatter.T, bias=True) + least_spread**2 * np.eye(scatter.shape[1])
    return np.linalg.inv(np.linalg.cholesky(covariance)).T
