"""Plain stretches of backdrop, which the backbone need not look at."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Labels, Mask, Pixels, patches, shrink
from logicad_perception.settings import PATCH, SETTINGS

_BLUR = 4


@dataclass(frozen=True)
class Backdrop:
    """`colours` has a row for each plain colour that the references show on no part."""

    colours: Floats

    @classmethod
    def of(cls, photos: Iterable[tuple[Pixels, Labels]]) -> "Backdrop":
        free, taken = [], []
        for pixels, labels in photos:
            colours, plain = _survey(pixels)
            share = patches(labels > 0, PATCH).mean((2, 3))
            free.append(colours[plain & (share == 0)])
            taken.append(colours[plain & (share > 0.2)])
        candidates = np.unique(np.round(np.concatenate(free) / 4) * 4, axis=0)
        return cls(candidates[~_near(candidates, np.concatenate(taken), 2 * SETTINGS.backdrop_tolerance)])

    def shown(self, pixels: Pixels, inspected: Mask) -> Mask:
        """The patches that may hold anything, and never none at all."""
        shown = inspected_patches(inspected)
        if len(self.colours):
            colours, plain = _survey(pixels)
            shown[plain] &= ~_near(colours[plain], self.colours, SETTINGS.backdrop_tolerance / 2)
        shown.flat[0] |= not shown.any()
        return shown


def inspected_patches(inspected: Mask) -> Mask:
    return np.array(patches(inspected[2::4, 2::4], PATCH // 4).any((2, 3)))


def _survey(pixels: Pixels) -> tuple[Floats, Mask]:
    """The colour of each patch, and whether it is plain up to a little beyond its borders."""
    small, side = shrink(shrink(pixels, 2), _BLUR // 2), PATCH // _BLUR
    spread = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((side + 2, side + 2), np.uint8))
    middles = np.s_[side // 2 :: side, side // 2 :: side]
    return small[middles].astype(np.float32), spread[middles].max(-1) <= SETTINGS.backdrop_tolerance


def _near(colours: Floats, others: Floats, tolerance: float) -> Mask:
    near: Mask = np.any(np.abs(colours[:, None] - others).max(-1) <= tolerance, axis=1)
    return near
