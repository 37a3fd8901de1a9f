"""Which kind of a part an instance is, from its features and its colour."""

from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask, Pixels
from logicad_perception.measures.shapes import Shape
from logicad_perception.settings import PATCH, SETTINGS

# So many numbers at the start of a description are of colour.
COLOURS = 6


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

    def candidates(self, description: Floats) -> tuple[str, ...]:
        """The kinds that it may be, the likeliest first. None, if its colour is unlike them all."""
        squares = np.square(description @ self.projection - self.centers)
        distances = squares.sum(1)
        close = [
            index
            for index in np.argsort(distances)
            if distances[index] <= distances.min() + SETTINGS.kind_close
        ]
        if min(squares[index, :COLOURS].sum() for index in close) > SETTINGS.kind_unlike**2:
            return ()
        return tuple(self.names[index] for index in close)
