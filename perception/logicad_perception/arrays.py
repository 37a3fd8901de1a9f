"""The arrays that pass between the stages."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

# OpenCV's annotations do not keep element types, so these names only tell the reader what to expect.
Pixels = NDArray[Any]  # rows × columns × RGB, in bytes
Mask = NDArray[Any]  # booleans
Labels = NDArray[Any]  # a byte for each pixel: 0 for the background, then the marked parts in order
Floats = NDArray[Any]


def patches(picture: Pixels, side: int) -> Pixels:
    """A view of `picture` as rows × columns × `side` × `side`, and then any further axes."""
    height, width, *rest = picture.shape
    return picture.reshape(height // side, side, width // side, side, *rest).swapaxes(1, 2)


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return scaled


def shrink(picture: Pixels, factor: int) -> Pixels:
    """The mean of each square of `factor` pixels."""
    return cv2.resize(picture, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
