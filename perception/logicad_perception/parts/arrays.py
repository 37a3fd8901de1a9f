"""The arrays that pass between the stages."""

from typing import Any

from numpy.typing import NDArray

# OpenCV's annotations do not keep element types, so these names only tell the reader what to expect.
Pixels = NDArray[Any]  # rows × columns × RGB, in bytes
Mask = NDArray[Any]  # booleans
Labels = NDArray[Any]  # a byte for each pixel: 0 for the background, then the marked parts in order
Floats = NDArray[Any]
