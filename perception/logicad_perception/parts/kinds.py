"""Which kind of a part an instance is, from its features and its colour."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask, Pixels
from logicad_perception.measures.shapes import Shape
from logicad_perception.parts.canvas import PATCH

_COLOURS = 6
# All in standard deviations. The copies of a reference agree far better than real photos do, so features
# never count as further apart than this.
_APART = 4
_UNLIKE = 5
# A kind whose squared distance is this close to the best one's cannot be ruled out.
_CLOSE = 5


def describe(shape: Shape, pixels: Pixels, features: Floats, shown: Mask) -> Floats:
    """The mean and spread of the colour of the shape's pixels, and then the mean of its features."""
    step = 1 + int(shape.area**0.5 / 40)
    sample = pixels[shape.window][::step, ::step][shape.mask[::step, ::step]]
    colours = cv2.cvtColor(sample[None], cv2.COLOR_RGB2Lab)[0].astype(np.float32)
    rows, columns = np.nonzero(shape.mask[::step, ::step])
    places = (rows * step + shape.top) // PATCH * shown.shape[1] + (columns * step + shape.left) // PATCH
    weights = np.bincount(places, minlength=shown.size)[shown.ravel()].astype(np.float32) ** 2
    return np.concatenate([colours.mean(0), colours.std(0), weights @ features / max(weights.sum(), 1)])


@dataclass(frozen=True)
class Kinds:
    """`projection` takes a description to where each kind is a ball of unit spread around its center."""

    names: tuple[str, ...]
    projection: Floats
    centers: Floats

    @classmethod
    def fit(cls, examples: Sequence[tuple[str, Floats]]) -> "Kinds":
        names = tuple(dict.fromkeys(name for name, _ in examples))
        groups = [np.array([row for name, row in examples if name == kind]) for kind in names]
        means = np.array([group.mean(0) for group in groups])
        scatter = np.concatenate([group - group.mean(0) for group in groups])
        spread = scatter.T @ scatter / len(scatter)

        projection = np.zeros((len(spread), _COLOURS + len(names) - 1))
        colour = spread[:_COLOURS, :_COLOURS] + 2.5**2 * np.eye(_COLOURS)
        projection[:_COLOURS, :_COLOURS] = _whitening(colour)
        if len(names) > 1:
            rest = spread[_COLOURS:, _COLOURS:]
            white = _whitening(rest + (10 * np.trace(rest) / len(rest) + 1e-8) * np.eye(len(rest)))
            centers = means[:, _COLOURS:] @ white
            plane = white @ np.linalg.svd(centers[1:] - centers[0], full_matrices=False)[2].T
            plane = plane @ _whitening(plane.T @ rest @ plane + 1e-6 * np.eye(len(names) - 1))
            places = means[:, _COLOURS:] @ plane
            nearest = np.linalg.norm(places[:, None] - places, axis=2)[np.triu_indices(len(names), 1)].min()
            projection[_COLOURS:, _COLOURS:] = plane * _APART / max(nearest, _APART)
        return cls(names, projection, means @ projection)

    def candidates(self, description: Floats) -> tuple[str, ...]:
        """The kinds that it may be, the likeliest first. None, if its colour is unlike them all."""
        squares = np.square(description @ self.projection - self.centers)
        distances = squares.sum(1)
        close = [index for index in np.argsort(distances) if distances[index] <= distances.min() + _CLOSE]
        if min(squares[index, :_COLOURS].sum() for index in close) > _UNLIKE**2:
            return ()
        return tuple(self.names[index] for index in close)


def _whitening(covariance: Floats) -> Floats:
    return np.linalg.inv(np.linalg.cholesky(covariance)).T
