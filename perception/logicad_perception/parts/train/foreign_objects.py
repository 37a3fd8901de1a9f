"""Synthetic anomalies: crumbs, shards and threads, from which the head learns to notice foreign objects."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from logicad_perception.arrays import Floats, Mask, Pixels
from logicad_perception.measures.shapes import Shape
from logicad_perception.parts.train.sample import FOREIGN_OBJECT, Sample, blend
from logicad_perception.settings import PATCH, SETTINGS


def add_foreign_object(sample: Sample, hosts: Sequence[Shape], colours: Floats, random: Generator) -> None:
    pixels, mask = _foreign_object(random)
    room = np.subtract(sample.class_map.shape, mask.shape)
    if room.min() < 0:
        return
    top, left = random.integers(room + 1)
    if random.random() < 0.6:
        host = hosts[int(random.integers(len(hosts)))]
        place = random.integers((host.top, host.left), (host.bottom, host.right))
        top, left = np.clip(place - len(mask) // 2, 0, room)
    window = Shape(mask, left, top).window
    if stands_out(mean_colour(pixels, mask), np.vstack([colours, mean_colour(sample.pixels[window], mask)])):
        blend(sample.pixels[window], pixels, mask.astype(np.float32))
        sample.class_map[window][mask] = FOREIGN_OBJECT


def _foreign_object(random: Generator) -> tuple[Pixels, Mask]:
    """A crumb, a shard or a thread, plain or mottled."""
    side = int(PATCH * np.exp(random.uniform(-0.4, 1.3)))
    mask = np.zeros((side, side), np.uint8)
    corners = random.integers(side, size=(random.integers(3, 9), 1, 2), dtype=np.int32)
    match random.integers(4):
        case 0:
            radii = (side * random.uniform(0.25, 0.5, 2)).astype(int).tolist()
            cv2.ellipse(mask, (side // 2, side // 2), radii, random.uniform(0, 180), 0, 360, (1,), cv2.FILLED)
        case 1:
            cv2.polylines(mask, [corners[:3]], False, (1,), int(random.integers(4, 10)))
        case _:
            cv2.fillConvexPoly(mask, cv2.convexHull(corners), (1,))

    colour = random_colour(random)
    grain = random.integers(2, side // 2)
    shading = cv2.resize(random.normal(1, random.uniform(0, 0.4), (grain, grain)), (side, side))
    return (colour * shading[..., None]).clip(0, 255).astype(np.uint8), mask.astype(bool)


def random_colour(random: Generator) -> Floats:
    """Some are near to grey."""
    colour = random.uniform(0, 255, 3)
    return np.add(colour, (random.uniform(0, 255) - colour) * random.random() ** 2)


def mean_colour(pixels: Pixels, mask: Mask) -> Floats:
    mean = np.array([[cv2.mean(pixels, mask.astype(np.uint8))[:3]]], np.float32)
    return cv2.cvtColor(mean / 255, cv2.COLOR_RGB2Lab).ravel()


def stands_out(colour: Floats, others: Floats) -> bool:
    return bool(np.linalg.norm(others - colour, axis=1).min() > SETTINGS.distinct_colour)
