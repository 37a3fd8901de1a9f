"""The pixels in which a product is looked at: upright around it if it is located, or else the whole photo."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from logicad_perception.appearance.locating import Locator
from logicad_perception.appearance.outline import convex, shared
from logicad_perception.arrays import Floats, Mask, Pixels, patches
from logicad_perception.measures.frame import Affine, Frame
from logicad_perception.measures.view import View
from logicad_perception.measures.zones import corners
from logicad_perception.settings import PATCH, SETTINGS
from logicad_rules import LogicadError
from logicad_rules.sources import Box

LOST = "the product cannot be found on the photo"


class Crop(NamedTuple):
    """A photo on the canvas. `pose` is the located product's, and `on_photo` is None where all of it is.

    It is `unusual` if the product's shape fits worse than on any good photo.
    """

    pixels: Pixels
    frame: Frame
    pose: Affine | None = None
    on_photo: Mask | None = None
    flaw: str | None = None
    unusual: bool = False


@dataclass(frozen=True, eq=False)
class Product:
    """Convex polygons on the first reference. `outline` is all that is inspected, and `core` what zones need.

    `bodies` are the marked parts and all of the product, and `least_seen` how much of each good photos show.
    """

    locator: Locator
    outline: Floats
    core: Floats
    bodies: tuple[Floats, Floats]
    least_seen: tuple[float, ...]

    def is_cut_off(self, motion: Affine) -> bool:
        limits = zip(self.bodies, self.least_seen, SETTINGS.most_hidden, strict=True)
        return any(
            seen_share(body, motion, self.locator.size) < least - slack for body, least, slack in limits
        )


@dataclass(frozen=True)
class Canvas:
    """The `product`, or all of a first reference of `width` × `height`, times `scale`, in whole patches."""

    width: int
    height: int
    scale: float
    product: Product | None = None

    @cached_property
    def shape(self) -> tuple[int, int]:
        columns, rows = np.ceil(np.round(np.ptp(self._polygon, axis=0) * self.scale).clip(1) / PATCH).tolist()
        return int(rows) * PATCH, int(columns) * PATCH

    @property
    def grid(self) -> tuple[int, int]:
        """Rows and columns of patches."""
        return self.shape[0] // PATCH, self.shape[1] // PATCH

    @cached_property
    def outline(self) -> tuple[tuple[float, float], ...]:
        return tuple((x, y) for x, y in self._polygon.tolist()) if self.product else ()

    @cached_property
    def core(self) -> tuple[tuple[float, float], ...]:
        return tuple((x, y) for x, y in self.product.core.tolist()) if self.product else ()

    def crop(self, photo: Image.Image) -> Crop:
        if fault := shape_fault(photo.size, (self.width, self.height)):
            raise LogicadError(f"the photo {fault}")
        return self._around(self.product, photo) if self.product else self._whole(photo)

    def inspected(self, view: View) -> Mask:
        size = self.width, self.height
        if not self.product:
            return view.mask(self._whole_frame(size), size)
        frame = Frame(self.shape, self._to_reference, self._to_reference)
        mask = replace(view, outline=self.outline).mask(frame, size)
        # A patch costs the same however little of the margin it holds.
        squares = patches(mask, PATCH)
        is_needed = patches(replace(view, outline=self.core).mask(frame, size), PATCH).any((2, 3))
        squares[(squares.mean((2, 3)) < 0.3) & ~is_needed] = False
        return mask

    @cached_property
    def _polygon(self) -> Floats:
        size = self.width, self.height
        if not self.product:
            return corners(Box(0, 0, *size))
        return convex(convex(self.product.outline, SETTINGS.margin).clip(0, size))

    @cached_property
    def _to_reference(self) -> Affine:
        middle = (self._polygon.min(0) + self._polygon.max(0)) / 2
        return Affine.of(1 / self.scale, 0, middle - np.divide(self.shape[::-1], 2 * self.scale))

    @property
    def _size(self) -> tuple[int, int]:
        return max(1, round(self.width * self.scale)), max(1, round(self.height * self.scale))

    def _whole_frame(self, photo_size: tuple[int, int]) -> Frame:
        return Frame(self.shape, Affine.of(np.divide(photo_size, self._size)), Affine.of(1 / self.scale))

    def _whole(self, photo: Image.Image) -> Crop:
        (width, height), (rows, columns) = self._size, self.shape
        scaled = cv2.resize(np.asarray(photo.reduce(max(1, photo.width // width))), (width, height))
        pixels = cv2.copyMakeBorder(scaled, 0, rows - height, 0, columns - width, cv2.BORDER_REPLICATE)
        return Crop(pixels, self._whole_frame(photo.size))

    def _around(self, product: Product, photo: Image.Image) -> Crop:
        match, size = product.locator.locate(photo), (self.width, self.height)
        motion = product.locator.motion(match.pose)
        to_photo = self._to_reference.then(motion).then(Affine.of(np.divide(photo.size, size)))
        # Only the product's surroundings are converted and scaled down.
        around, factor = to_photo(corners(Box(0, 0, *self.shape[::-1]))), max(1, int(to_photo.scale))
        first = np.floor(around.min(0)).clip(0, np.subtract(photo.size, 1)).astype(int)
        box = (*first.tolist(), *np.ceil(around.max(0)).clip(first + 1, photo.size).astype(int).tolist())
        to_box = to_photo.then(Affine.of(1 / factor, 0, -first / factor))
        pixels = to_box.cut(np.asarray(photo.reduce(factor, box)), self.shape)

        on_photo, flaw = None, None
        if (around < 0).any() or (around > photo.size).any():
            border = to_photo.inverse(corners(Box(0, 0, *photo.size))).astype(np.int32)
            on_photo = cv2.fillConvexPoly(np.zeros(self.shape, np.uint8), border, (1,)) > 0
        if not product.locator.finds(match):
            flaw = LOST
        elif product.is_cut_off(motion):
            flaw = "the product is partly off the photo"
        frame = Frame(self.shape, to_photo, self._to_reference)
        return Crop(pixels, frame, match.pose, on_photo, flaw, not product.locator.is_usual(match))


def seen_share(polygon: Floats, motion: Affine, size: tuple[int, int]) -> float:
    """How much of a convex polygon on the first reference is on the photo after this motion."""
    return shared(motion(polygon), corners(Box(0, 0, *size)))


def shape_fault(size: tuple[int, int], first: tuple[int, int]) -> str | None:
    if abs(math.log(size[0] * first[1] / (size[1] * first[0]))) <= SETTINGS.aspect_tolerance:
        return None
    return "is {} × {} pixels, which is not the shape of the first reference, {} × {}".format(*size, *first)
