"""Whether a photo is fit to be measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.arrays import Mask, Pixels
from logicad_perception.settings import SETTINGS

BLURRED = "the photo is too blurred to measure"


@dataclass(frozen=True)
class Quality:
    """`contrast` is the height of the strongest edges, and `blur` their width."""

    contrast: float
    blur: float

    @classmethod
    def of(cls, pixels: Pixels, inspected: Mask) -> "Quality":
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        while max(grey.shape) >= 2.8 * SETTINGS.quality_side:
            grey = cv2.resize(grey, None, fx=0.5, fy=0.5)
        scale = SETTINGS.quality_side / max(grey.shape)
        # A touch of smoothing, so that a sensor's noise does not pass for detail.
        small = cv2.GaussianBlur(cv2.resize(grey, None, fx=scale, fy=scale).astype(np.float32), (3, 3), 0.6)
        inside = cv2.resize(inspected.view(np.uint8), small.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
        sharp, soft = (
            np.sum(
                np.square(np.square(cv2.Sobel(picture, -1, 1, 0)) + np.square(cv2.Sobel(picture, -1, 0, 1))),
                where=inside,
            )
            for picture in (small, cv2.GaussianBlur(small, (0, 0), SETTINGS.probe_blur))
        )
        # Across an edge of width w, the fourth powers of the slope add up to a constant over w³.
        widening = (sharp / max(soft, 1e-9)) ** (2 / 3)
        return cls(
            float(soft / max(inside.sum(), 1)) ** 0.25,
            SETTINGS.probe_blur / max(float(widening) - 1, 1e-3) ** 0.5,
        )

    @classmethod
    def worst(cls, photos: Sequence["Quality"], references: int) -> "Quality":
        """Of the references, which come first, and of the other photos but for a tenth that may be strays."""
        rows = np.array([(-each.contrast, each.blur) for each in photos])
        contrast, blur = np.max([*rows[:references], np.quantile(rows, 0.9, 0)], 0).tolist()
        return cls(-contrast, blur * (SETTINGS.blur_spread if len(photos) > references else 1))

    def flaw(self, usual: "Quality") -> str | None:
        if self.contrast < SETTINGS.least_contrast * usual.contrast and self.blur < 9:
            return "the photo is too dark or too blank to measure"
        if self.blur**2 > usual.blur**2 + SETTINGS.most_blur**2:
            return BLURRED
        return None
