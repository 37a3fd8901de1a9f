"""Augmentation: changes that leave a product as good as it was.

Teaching draws them at random. `learn` applies a few fixed ones, to see how much slack a measure needs.
"""

from collections.abc import Callable, Mapping
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from PIL import Image

from logicad_perception.arrays import Floats, Labels, Pixels
from logicad_perception.settings import SETTINGS


def lit(photo: Image.Image, factor: float) -> Image.Image:
    return Image.fromarray(_exposed(np.asarray(photo), factor))


def moved(photo: Image.Image, degrees: float = 0, shift: float = 0) -> Image.Image:
    """Turned about its middle, and shifted right and down by a share of its size."""
    motion = _motion(photo.size, degrees, 1, shift)
    return Image.fromarray(
        cv2.warpAffine(np.asarray(photo), motion, photo.size, borderMode=cv2.BORDER_REPLICATE)
    )


def halved(photo: Image.Image) -> Image.Image:
    return photo.reduce(2)


def compressed(photo: Image.Image) -> Image.Image:
    return Image.fromarray(_jpeg(np.asarray(photo), 70))


DISTURBANCES: Mapping[str, Callable[[Image.Image], Image.Image]] = {
    "darker": partial(lit, factor=0.75),
    "brighter": partial(lit, factor=1.25),
    "turned": partial(moved, degrees=2),
    "coarser": lambda photo: compressed(halved(photo).resize(photo.size)),
}


def reshoot(pixels: Pixels, labels: Labels, random: Generator) -> tuple[Pixels, Labels]:
    """A labelled picture as another shot might show it."""
    size = labels.shape[::-1]
    motion = _motion(size, random.normal(0, 3), random.uniform(0.93, 1.07), random.uniform(-0.06, 0.06, 2))
    for axis, probability in enumerate((0.3, 0.15)):
        if random.random() < probability:
            motion[axis] = (0, 0, size[axis]) - motion[axis]
    # What comes into view at the border is the photo drawn out, mirrored, or a plain bar.
    border = random.choice([cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT, cv2.BORDER_CONSTANT])
    pixels = cv2.warpAffine(pixels, motion, size, borderMode=border)
    labels = cv2.warpAffine(labels, motion, size, flags=cv2.INTER_NEAREST, borderMode=border)

    cast = random.normal(0, 0.06) * np.array([1, 0, -1]) + random.normal(0, 0.02, 3)
    pixels = _exposed(pixels, np.exp(random.uniform(-0.45, 0.35) + cast), np.exp(random.normal(0, 0.12)))
    shade = (128 * np.exp(random.normal(0, 0.1, (3, 3, 1)))).clip(0, 255).astype(np.uint8).repeat(3, 2)
    pixels = cv2.multiply(pixels, cv2.resize(shade, size), scale=1 / 128)
    if random.random() < 0.4:
        pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.5, 2))
    if random.random() < 0.3:
        pixels = _jpeg(pixels, int(random.integers(50, 90)))
    return pixels, labels


def relit(pixels: Pixels, number: int) -> Pixels:
    """A good picture a little aside, in the light and with the noise that its number draws."""
    random, size = np.random.default_rng(number), pixels.shape[1::-1]
    motion = _motion(
        size, random.normal(0, SETTINGS.copy_turn), 1, random.uniform(-1, 1, 2) * SETTINGS.copy_shift / size
    )
    pixels = cv2.warpAffine(pixels, motion, size, borderMode=cv2.BORDER_REPLICATE)
    cast = random.normal(0, SETTINGS.copy_cast) * np.array([1, 0, -1])
    gains = SETTINGS.copy_gains[number % len(SETTINGS.copy_gains)] * np.exp(cast)
    noise = random.standard_normal(pixels.shape, np.float32) * random.uniform(0, SETTINGS.copy_noise)
    return np.asarray((_exposed(pixels, gains) + noise).clip(0, 255), np.uint8)


def _motion(size: tuple[int, ...], degrees: float, zoom: float, shift: ArrayLike) -> Floats:
    motion = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, zoom)
    motion[:, 2] += np.multiply(shift, size)
    return motion


def _exposed(pixels: Pixels, gains: float | Floats, gamma: float = 1) -> Pixels:
    curves = 255 * np.linspace(0, 1, 256)[:, None] ** gamma * gains + 1e-9
    return cv2.LUT(pixels, curves.clip(0, 255).astype(np.uint8)[:, None])


def _jpeg(pixels: Pixels, quality: int) -> Pixels:
    _, coded = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR_RGB))
