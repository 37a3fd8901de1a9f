"""Changes to a photo that leave its product as good as it was. They show how much slack a measure needs."""

import io
from collections.abc import Callable, Mapping
from functools import partial

import cv2
import numpy as np
from PIL import Image, ImageEnhance


def lit(photo: Image.Image, factor: float) -> Image.Image:
    return ImageEnhance.Brightness(photo).enhance(factor)


def moved(photo: Image.Image, degrees: float = 0, shift: float = 0) -> Image.Image:
    """Turned about its middle, and shifted right and down by a share of its size."""
    matrix = cv2.getRotationMatrix2D((photo.width / 2, photo.height / 2), degrees, 1)
    matrix[:, 2] += np.multiply(photo.size, shift)
    return Image.fromarray(
        cv2.warpAffine(np.asarray(photo), matrix, photo.size, borderMode=cv2.BORDER_REPLICATE)
    )


def halved(photo: Image.Image) -> Image.Image:
    return photo.reduce(2)


def compressed(photo: Image.Image) -> Image.Image:
    file = io.BytesIO()
    photo.save(file, "JPEG", quality=70)
    return Image.open(file)


DISTURBANCES: Mapping[str, Callable[[Image.Image], Image.Image]] = {
    "darker": partial(lit, factor=0.75),
    "brighter": partial(lit, factor=1.25),
    "turned": partial(moved, degrees=2),
    "coarser": lambda photo: compressed(halved(photo).resize(photo.size)),
}
