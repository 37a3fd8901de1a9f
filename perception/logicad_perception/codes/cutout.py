"""A part or a zone, cut out of the photo at full resolution and turned as the first reference shows it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from logicad_perception.arrays import Floats, Mask, Pixels
from logicad_perception.measures.detections import Detection
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.reading import Reading
from logicad_perception.measures.shapes import Shape, hull
from logicad_perception.measures.zones import PlacedZone, contains, corners
from logicad_rules.sources import Box

# The margin holds a code's quiet zone, and shows whether print goes on past the subject's edge. It is the
# smaller of these shares of the subject's sides, and some pixels more.
_MARGIN_OF_SHORTER = 0.6
_MARGIN_OF_LONGER = 0.15
_MARGIN_PIXELS = 8


@dataclass(frozen=True)
class Cutout:
    """`pixels` are RGB, with a margin. `subject` is what is inspected of the part or zone, in the frame."""

    pixels: Pixels
    subject: Shape
    to_frame: Affine
    to_photo: Affine
    photo_size: tuple[int, int]

    @classmethod
    def of(cls, reading: Reading, subject: Detection | PlacedZone) -> "Cutout | None":
        photo, frame, in_view = reading.detections.photo, reading.frame, reading.detections.in_view
        if isinstance(subject, PlacedZone):
            shape, upright = subject.shape(in_view), subject.to_frame
        else:
            # A detector may leave the dark print out of a pale label.
            whole, upright = subject.shape, frame.to_reference.inverse
            shape = Shape(hull(whole.mask) & in_view[whole.window], whole.left, whole.top)
        if photo is None or not shape.area:
            return None
        to_frame = Affine.of(1 / upright.then(frame.to_photo).scale).then(upright)
        left, top, right, bottom = to_frame.inverse.box(shape)
        sides = np.array([right - left, bottom - top])
        margin = min(_MARGIN_OF_SHORTER * sides.min(), _MARGIN_OF_LONGER * sides.max()) + _MARGIN_PIXELS
        to_frame = Affine.of(shift=np.round([left - margin, top - margin])).then(to_frame)
        to_photo, size = to_frame.then(frame.to_photo), np.ceil(sides + 2 * margin)
        return cls(_cut(photo, to_photo, size), shape, to_frame, to_photo, photo.size)

    def holds(self, point: ArrayLike) -> bool:
        """Whether a point of the cutout lies on the subject."""
        x, y = np.floor(self.to_frame(point)).astype(int).tolist()
        left, top, right, bottom = (
            self.subject.left,
            self.subject.top,
            self.subject.right,
            self.subject.bottom,
        )
        return left <= x < right and top <= y < bottom and bool(self.subject.mask[y - top, x - left])

    def shows(self, points: Floats) -> Mask:
        """Whether the points lie clear of the cutout's border and of the photo's."""
        height, width = self.pixels.shape[:2]
        on_photo = contains(Box(0, 0, *self.photo_size), *self.to_photo(points).T)
        return on_photo & contains(Box(2, 2, width - 2, height - 2), *points.T)


def warped(pixels: Pixels, to_source: Affine, size: ArrayLike) -> Pixels:
    """A picture of this width and height. Past the border of `pixels`, their edge goes on."""
    # For OpenCV a pixel's index is its middle.
    matrix = Affine.of(shift=(0.5, 0.5)).then(to_source).then(Affine.of(shift=(-0.5, -0.5))).matrix
    width, height = np.ceil(size).astype(int).tolist()
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(pixels, matrix, (width, height), None, flags, cv2.BORDER_REPLICATE))


def _cut(photo: Image.Image, to_photo: Affine, size: Floats) -> Pixels:
    """Only the box around it is copied out of the photo, which may be large."""
    points = to_photo(corners(Box(0, 0, *size)))
    left, top = np.floor(points.min(0)).clip(0, np.subtract(photo.size, 1)).astype(int).tolist()
    right, bottom = (np.floor(points.max(0)) + 1).clip(1, photo.size).astype(int).tolist()
    pixels = np.asarray(photo.crop((left, top, right, bottom)))
    return warped(pixels, to_photo.then(Affine.of(shift=(-left, -top))), size)
