"""A training sample: a synthetic photo and its class map."""

from dataclasses import dataclass

import cv2

from logicad_perception.arrays import Floats, Labels, Pixels

# The two classes of synthetic anomalies.
FOREIGN_OBJECT = 254
EMPTY_SEAT = 253


@dataclass(frozen=True)
class Sample:
    pixels: Pixels
    class_map: Labels


def blend(under: Pixels, over: Pixels, opacity: Floats) -> None:
    soft = cv2.blur(opacity, (3, 3))
    under[:] = cv2.blendLinear(over, under, soft, 1 - soft)
