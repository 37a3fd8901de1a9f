"""The one scale at which a product's photos are looked at."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from logicad_perception.arrays import Mask, Pixels
from logicad_rules import LogicadError
from logicad_rules.language.declarations import Box

# The side of a patch on the canvas. The backbone sees the canvas at half that size.
PATCH = 28

_FEWEST_PATCHES = 400
_MOST_PATCHES = 2000
# Scaling a photo rounds its sides, which changes its shape a little.
_SHAPE_TOLERANCE = 0.01


@dataclass(frozen=True)
class Canvas:
    """A first reference of `width` × `height` pixels, times `scale`, padded to whole patches."""

    width: int
    height: int
    scale: float

    @classmethod
    def resolving(cls, width: int, height: int, thickness: float) -> "Canvas":
        """The canvas on which a part `thickness` pixels thick is one patch thick."""
        area = width * height
        patch = np.clip(thickness, math.sqrt(area / _MOST_PATCHES), math.sqrt(area / _FEWEST_PATCHES))
        longest = max(width, height)
        return cls(width, height, round(longest / patch) * PATCH / longest)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the photo on the canvas, without the padding."""
        return max(1, round(self.width * self.scale)), max(1, round(self.height * self.scale))

    @property
    def grid(self) -> tuple[int, int]:
        """Rows and columns of patches."""
        width, height = self.size
        return math.ceil(height / PATCH), math.ceil(width / PATCH)

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.grid
        return rows * PATCH, columns * PATCH

    def draw(self, photo: Image.Image) -> Pixels:
        require_shape(photo, self.width, self.height, "the photo")
        factor = photo.width // self.size[0]
        if factor > 1:
            photo = photo.reduce(factor)
        return self.stretch(np.asarray(photo))

    def stretch(self, picture: NDArray[np.generic]) -> Pixels:
        """Any picture of the whole photo, such as a mask, brought onto the canvas."""
        (width, height), (rows, columns) = self.size, self.shape
        scaled = cv2.resize(picture, (width, height))  # type: ignore[arg-type]
        return cv2.copyMakeBorder(scaled, 0, rows - height, 0, columns - width, cv2.BORDER_REPLICATE)

    def inspected(self, inspect: Iterable[Box], ignore: Iterable[Box]) -> Mask:
        """What `inspect` and `ignore` leave of the photo."""
        mask = np.zeros(self.shape, bool)
        for boxes, value in ((tuple(inspect) or [Box(0, 0, self.width, self.height)], True), (ignore, False)):
            for box in boxes:
                left, top, right, bottom = (max(0, round(float(side) * self.scale)) for side in box)
                mask[top:bottom, left:right] = value
        width, height = self.size
        mask[height:] = mask[:, width:] = False
        return mask


def require_shape(photo: Image.Image, width: int, height: int, name: str) -> None:
    if abs(math.log(photo.width * height / (photo.height * width))) > _SHAPE_TOLERANCE:
        raise LogicadError(
            f"{name} is {photo.width} × {photo.height} pixels, "
            f"which is not the shape of the first reference, {width} × {height}"
        )
