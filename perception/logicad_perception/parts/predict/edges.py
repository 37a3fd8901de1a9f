"""From probabilities for each cell to a label for each pixel.

The head says what is where. The colours on both sides of an edge, as this very photo shows them nearby, then
say exactly where the edge runs. No colour is taken from the references, so other light does not move an edge.
"""

from functools import cache

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Labels, Pixels, patches
from logicad_perception.settings import CELLS, PATCH, SETTINGS

_PAIRS = np.triu_indices(4)


def label_pixels(pixels: Pixels, probabilities: Floats) -> Labels:
    likeliest = _likeliest(probabilities)
    labels: Labels = cv2.resize(likeliest, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    around = np.ones((3, 3), np.uint8)
    unsure = (probabilities.max(0) < SETTINGS.sure_probability) | (
        cv2.morphologyEx(likeliest, cv2.MORPH_GRADIENT, around) > 0
    )
    if not unsure.any():
        return labels
    near = cv2.dilate(np.asarray(patches(unsure, CELLS).any((2, 3)), np.uint8), around).astype(bool)
    padded = np.pad(probabilities, ((0, 0), (1, 1), (1, 1)), mode="edge")

    # The colours are gathered from every fourth pixel each way, which is plenty.
    side = PATCH // 4
    samples = _products(patches(pixels[2::4, 2::4], side)[near])
    forms, offsets = _colours(samples, _spread(padded, near, CELLS, side), near)

    side, patch = PATCH // CELLS, tuple(np.floor_divide(np.nonzero(unsure), CELLS))
    scores = _fit(forms[patch], offsets[patch], _products(patches(pixels, side)[unsure]))
    scores += np.log(_spread(padded, unsure, 1, side) + 1e-4)
    patches(labels, side)[unsure] = _likeliest(scores.swapaxes(0, 1)).reshape(-1, side, side)
    # A printed line or a glint fits neither side, and would cut the part that it lies on.
    return cv2.medianBlur(labels, 5)


def _likeliest(scores: Floats) -> Labels:
    """`argmax` over the first axis, which NumPy's own takes one pixel at a time."""
    labels = np.arange(len(scores), dtype=np.uint8)[:, None, None]
    return np.asarray(((scores == scores.max(0)) * labels).max(0))


def _spread(padded: Floats, chosen: Floats, cells: int, side: int) -> Floats:
    """Chosen squares of so many `cells` × labels × pixels: the probabilities, at `side` pixels a square."""
    windows = np.lib.stride_tricks.sliding_window_view(padded, (cells + 2, cells + 2), (1, 2))
    squares = windows[:, ::cells, ::cells][:, chosen].swapaxes(0, 1)
    spread: Floats = squares.reshape(-1, (cells + 2) ** 2) @ _bilinear(cells, side)
    return spread.reshape(*squares.shape[:2], -1)


@cache
def _bilinear(cells: int, side: int) -> Floats:
    places = (np.arange(side) + 0.5) * cells / side + 0.5
    tent = np.maximum(1 - np.abs(places - np.arange(cells + 2)[:, None]), 0).astype(np.float32)
    return np.kron(tent, tent)


def _products(squares: Pixels) -> Floats:
    """Squares × 10 × pixels: the products of red, green, blue and 1 with each other."""
    colours = np.ones((4, len(squares), squares.shape[1] * squares.shape[2]), np.float32)
    colours[:3] = cv2.split(squares.reshape(len(squares), -1, 3))
    colours[:3] /= 255
    products = np.empty((10, *colours.shape[1:]), np.float32)
    for index, (first, second) in enumerate(zip(*_PAIRS, strict=True)):
        np.multiply(colours[first], colours[second], out=products[index])
    return products.swapaxes(0, 1)


def _colours(samples: Floats, belief: Floats, near: Floats) -> tuple[Floats, Floats]:
    """Each label's colours around each patch, as a form that gives a squared distance, and a log density."""
    sums = np.zeros((*near.shape, belief.shape[1], 10), np.float32)
    sums[near] = np.square(belief * belief) @ samples.swapaxes(1, 2)
    for axis in (0, 1):
        lines = np.moveaxis(sums, axis, 0)
        own = lines.copy()
        lines[1:] += 0.5 * own[:-1]
        lines[:-1] += 0.5 * own[1:]
    local = sums[near].astype(float)
    # A label that is hardly there borrows the colours of the whole neighbourhood.
    local += 0.5 * local.sum(1, keepdims=True) / local[..., -1:].sum(1, keepdims=True)
    moments = np.empty((*local.shape[:2], 4, 4))
    moments[..., *_PAIRS] = moments[..., *_PAIRS[::-1]] = local / local[..., -1:]
    moments[..., range(3), range(3)] += SETTINGS.colour_noise**2

    forms, offsets = np.zeros_like(sums), np.zeros((*sums.shape[:3], 1), np.float32)
    forms[near] = (np.linalg.inv(moments) * (2 - np.eye(4)))[..., *_PAIRS]
    offsets[near] = -0.5 * np.log(np.linalg.det(moments))[..., None]
    return forms, offsets


def _fit(forms: Floats, offsets: Floats, products: Floats) -> Floats:
    """The log density of Student's t, whose heavy tails leave a colour that fits no label to the head."""
    scores: Floats = forms @ products
    scores += SETTINGS.colour_freedom - 1
    np.log(np.maximum(scores, 1, out=scores), out=scores)
    scores *= -(SETTINGS.colour_freedom + 3) / 2
    scores += offsets
    return scores
