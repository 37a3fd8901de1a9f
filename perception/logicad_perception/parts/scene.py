"""A made-up photo, with what each of its pixels shows."""

from dataclasses import dataclass

import cv2

from logicad_perception.arrays import Floats, Labels, Pixels

# The looks of a made-up foreign thing, and of the made-up seat of a missing part.
STRAY = 254
SEAT = 253


@dataclass(frozen=True)
class Scene:
    pixels: Pixels
    looks: Labels


def blend(under: Pixels, over: Pixels, opacity: Floats) -> None:
    soft = cv2.blur(opacity, (3, 3))
    under[:] = cv2.blendLinear(over, under, soft, 1 - soft)
