"""Made-up traces of missing parts.

A good photo never shows what lies behind a part. Without these, the head would take the hole of a missing
screw for a screw, and an empty glass for its contents.
"""

import cv2
import numpy as np
from numpy.random import Generator

from logicad_perception.parts.arrays import Floats, Mask, Pixels
from logicad_perception.parts.shapes import axes
from logicad_perception.parts.strays import random_colour


def make_seat(ground: Pixels, random: Generator, *, painted: bool) -> tuple[Pixels, Mask]:
    """A square of `ground` with hollows one inside another. `painted`, they make a wrong part."""
    side = len(ground)

    def waves(count: int) -> Floats:
        return cv2.resize(random.normal(0, 1, (count, count)), (side, side), interpolation=cv2.INTER_CUBIC)

    points = np.stack(np.meshgrid(*[np.linspace(-1, 1, side)] * 2), axis=-1)
    squareness, ragged = random.choice([2, 2, 6]), random.uniform(0, 0.08)
    frame = axes(random.uniform(0, 180)) * [[1], [1 + random.exponential(0.2)]]
    pixels, whole = ground.astype(float), np.zeros((side, side), bool)
    for radius in (0.9, *sorted(random.uniform(0.2, 0.8, random.integers(1, 4)), reverse=True)):
        middle = random.normal(0, 0.25 * (0.9 - radius), 2)
        mask = np.linalg.norm((points - middle) @ frame.T, squareness, axis=-1) + ragged * waves(10) < radius
        # The narrower a hollow, the likelier it is to be deep and dark.
        gain = random.uniform(0, 0.3) if random.random() > radius else np.exp(random.normal(-0.1, 0.35))
        light = points @ random.normal(0, 0.25, 2) + random.uniform(0, 0.25) * waves(side // 4)
        colour = random_colour(random) if painted else ground * np.exp(random.normal(0, 0.06, 3))
        np.copyto(pixels, colour * gain * np.exp(light)[..., None], where=mask[..., None])
        whole |= mask
    return pixels.clip(0, 255).astype(np.uint8), whole


def make_ghost(pixels: Pixels, mask: Mask, ground: Floats, random: Generator) -> Pixels:
    """The glints and lines of what is under the `mask`, on the colour of the `ground`."""
    grey, weight = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), mask.astype(np.float32)
    sigma = random.uniform(4, 12)
    body = cv2.GaussianBlur(grey * weight, (0, 0), sigma) / (cv2.GaussianBlur(weight, (0, 0), sigma) + 1e-6)
    ghost: Floats = ground + random.uniform(0.5, 3) * (grey - body)[..., None]
    return ghost.clip(0, 255).astype(np.uint8)
