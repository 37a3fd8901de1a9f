"""A scene as another shot would show it."""

import cv2
import numpy as np
from numpy.random import Generator

from logicad_perception.arrays import Pixels
from logicad_perception.parts.scene import Scene


def reshoot(scene: Scene, random: Generator) -> Scene:
    moved = _move(scene, random)
    return Scene(_relight(moved.pixels, random), moved.looks)


def _move(scene: Scene, random: Generator) -> Scene:
    size = scene.looks.shape[::-1]
    motion = cv2.getRotationMatrix2D(
        (size[0] / 2, size[1] / 2), random.normal(0, 3), random.uniform(0.93, 1.07)
    )
    motion[:, 2] = motion[:, 2] + random.uniform(-0.06, 0.06, 2) * size
    if random.random() < 0.3:
        motion[0] = (0, 0, size[0]) - motion[0]
    if random.random() < 0.15:
        motion[1] = (0, 0, size[1]) - motion[1]
    # What comes into view at the border is the photo drawn out, mirrored, or a plain bar.
    border = random.choice([cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT, cv2.BORDER_CONSTANT])
    pixels = cv2.warpAffine(scene.pixels, motion, size, borderMode=border)
    looks = cv2.warpAffine(scene.looks, motion, size, flags=cv2.INTER_NEAREST, borderMode=border)
    return Scene(pixels, looks)


def _relight(pixels: Pixels, random: Generator) -> Pixels:
    size = pixels.shape[1::-1]
    cast = random.normal(0, 0.06) * np.array([1, 0, -1]) + random.normal(0, 0.02, 3)
    gains = np.exp(random.uniform(-0.45, 0.35) + cast)
    curves = 255 * np.linspace(0, 1, 256)[:, None] ** np.exp(random.normal(0, 0.12)) * gains
    pixels = cv2.LUT(pixels, curves.clip(0, 255).astype(np.uint8)[:, None])
    shade = (128 * np.exp(random.normal(0, 0.1, (3, 3, 1)))).clip(0, 255).astype(np.uint8).repeat(3, 2)
    pixels = cv2.multiply(pixels, cv2.resize(shade, size), scale=1 / 128)
    if random.random() < 0.4:
        pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.5, 2))
    if random.random() < 0.3:
        _, coded = cv2.imencode(
            ".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(50, 90))]
        )
        pixels = np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR_RGB))
    return pixels
