"""The one scale at which a product's photos are looked at."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from logicad_perception.arrays import Mask, Pixels
from logicad_perception.measures.frame import Affine, Frame
from logicad_perception.measures.view import View
from logicad_perception.parts.settings import PATCH, SETTINGS
from logicad_rules import LogicadError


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
        patch = np.clip(
            thickness, math.sqrt(area / SETTINGS.most_patches), math.sqrt(area / SETTINGS.fewest_patches)
        )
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
        if fault := shape_fault(photo.size, (self.width, self.height)):
            raise LogicadError(f"the photo {fault}")
        factor = photo.width // self.size[0]
        if factor > 1:
            photo = photo.reduce(factor)
        return self.stretch(np.asarray(photo))

    def stretch(self, picture: NDArray[np.generic]) -> Pixels:
        """Any picture of the whole photo, such as a mask, brought onto the canvas."""
        (width, height), (rows, columns) = self.size, self.shape
        scaled = cv2.resize(picture, (width, height))  # type: ignore[arg-type]
        return cv2.copyMakeBorder(scaled, 0, rows - height, 0, columns - width, cv2.BORDER_REPLICATE)

    def frame(self, photo_size: tuple[int, int]) -> Frame:
        return Frame(self.shape, Affine.of(np.divide(photo_size, self.size)), Affine.of(1 / self.scale))

    def inspected(self, view: View) -> Mask:
        size = self.width, self.height
        return view.mask(self.frame(size), size)


def shape_fault(size: tuple[int, int], first: tuple[int, int]) -> str | None:
    if abs(math.log(size[0] * first[1] / (size[1] * first[0]))) <= SETTINGS.aspect_tolerance:
        return None
    return "is {} × {} pixels, which is not the shape of the first reference, {} × {}".format(*size, *first)
