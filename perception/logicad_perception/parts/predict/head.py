"""The segmentation head: from a patch's features to the parts in and around it."""

from dataclasses import dataclass

import numpy as np

from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.shapes import Shape
from logicad_perception.settings import CELLS, PATCH

# Each patch votes on its own cells, and on half a patch around itself.
REACH = 2 * CELLS

_SLOPE = 1 - np.abs(np.linspace(-1, 1, 2 * REACH + 1)[1::2], dtype=np.float32)
# The weight of a patch's vote on each cell. The four votes on a cell weigh 1 together.
VOTES = np.outer(_SLOPE, _SLOPE)


@dataclass(frozen=True)
class Head:
    """Two layers, each with its bias."""

    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats

    def probabilities(self, features: Floats, shown: Mask) -> Floats:
        """Labels × rows × columns of cells. A patch that is not shown votes for the background."""
        hidden = np.maximum(features @ self.first + self.first_bias, 0)
        scores = (hidden @ self.second + self.second_bias).reshape(len(features), -1, REACH, REACH)
        votes = np.zeros((*shown.shape, *scores.shape[1:]), np.float32)
        votes[:, :, 0] = 1
        votes[shown] = softmax(scores, axis=1)
        votes *= VOTES

        rows, columns = shown.shape
        total = np.zeros((scores.shape[1], rows + 1, CELLS, columns + 1, CELLS), np.float32)
        quarters = votes.reshape(rows, columns, -1, 2, CELLS, 2, CELLS).transpose(3, 5, 2, 0, 4, 1, 6)
        for down, across in np.ndindex(2, 2):
            total[:, down : down + rows, :, across : across + columns] += quarters[down, across]
        edge = CELLS // 2
        cells = total.reshape(len(total), (rows + 1) * CELLS, -1)[:, edge:-edge, edge:-edge]
        probabilities: Floats = cells / cells.sum(0)
        return probabilities


def mean_probabilities(probabilities: Floats, shape: Shape) -> Floats:
    """Each label's probability, over a sample of the shape's pixels."""
    return np.asarray(probabilities[:, *cells_of(shape, every=1 + shape.area // 500)].mean(1))


def cells_of(shape: Shape, every: int = 1) -> tuple[Floats, Floats]:
    """The row and the column of the cell that each pixel lies in."""
    rows, columns = np.divmod(np.flatnonzero(shape.mask)[::every], shape.mask.shape[1])
    side = PATCH // CELLS
    return (rows + shape.top) // side, (columns + shape.left) // side


def softmax(scores: Floats, axis: int) -> Floats:
    odds: Floats = np.exp(scores - scores.max(axis, keepdims=True))
    odds /= odds.sum(axis, keepdims=True)
    return odds
