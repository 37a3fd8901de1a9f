"""The colour and the print of each part on the good photos, and how far an instance is from them.

The backbone is trained to overlook colour, and its patches are coarser than print.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Pixels, unit
from logicad_perception.measures.detections import Detection
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.zones import wrap
from logicad_perception.settings import SETTINGS

_SLIP = SETTINGS.print_slip


class Example(NamedTuple):
    """An instance on a good photo. `light` is the mean colour of that photo's product."""

    owner: int
    pixels: Pixels
    light: Floats
    detection: Detection


@dataclass(frozen=True, eq=False)
class Signatures:
    """Of one part, with a row for each good instance. A print covers a box of `extent`, turned by `angle`.

    A colour comes as taken and overexposed, since no gain undoes the clipping of a bright part.
    """

    part: str
    owners: Floats
    colours: Floats
    lights: Floats
    extent: tuple[float, ...]
    angle: float
    prints: Floats

    @classmethod
    def of(cls, part: str, examples: Sequence[Example]) -> "Signatures":
        first, gains = examples[0].detection, (1, SETTINGS.overexposure)
        extent = np.median([each.detection.shape.extent for each in examples], 0)
        extent = np.full(2, extent.min()) if first.period == 90 else extent
        cuts = [_cut(each.pixels, each.detection, extent, first.shape.angle) for each in examples]
        return cls(
            part,
            np.array([each.owner for each in examples]),
            np.array([[_colour(each.pixels, each.detection, gain) for gain in gains] for each in examples]),
            np.array([np.outer(gains, each.light) for each in examples]),
            tuple(extent.tolist()),
            first.shape.angle,
            _normalised(np.array(cuts)[:, _SLIP:-_SLIP, _SLIP:-_SLIP]),
        )

    def colour_difference(self, pixels: Pixels, light: Floats, one: Detection, held_out: int) -> float | None:
        """ΔE to the nearest good colour, in any light that the rest of the product bears out."""
        kept = self.owners != held_out
        if not kept.any():
            return None
        colours, lights = self.colours[kept].reshape(1, -1, 3), self.lights[kept].reshape(-1, 3)
        gains = np.clip((lights + 10) / (light + 10), 1 / SETTINGS.most_gain, SETTINGS.most_gain)
        # Only a change of exposure, or from warm to cool, passes for other light.
        exposure, warmth = np.log(gains).mean(1), np.log(gains[:, 0] / gains[:, 2]) / 2
        warmth = warmth.clip(-SETTINGS.most_cast, SETTINGS.most_cast)
        relit = np.exp(exposure[:, None] + warmth[:, None] * (1, 0, -1))
        own = _colour(pixels, one) * np.array([np.ones_like(relit), relit])
        differences = (_lab(own) - _lab(colours)) * (SETTINGS.lightness_weight, 1, 1)
        return float(np.linalg.norm(differences, axis=2).min())

    def print_match(self, pixels: Pixels, one: Detection, held_out: int) -> tuple[float, int] | None:
        """The best correlation with a good print, and by how many degrees against the clock it is turned."""
        prints = self.prints[self.owners != held_out]
        if not len(prints):
            return None
        cut = _cut(pixels, one, np.array(self.extent), self.angle)
        fits = {}
        for quarters in range(0, 4, 1 if cut.shape[0] == cut.shape[1] else 2):
            slips = np.lib.stride_tricks.sliding_window_view(
                np.rot90(cut, -quarters), np.subtract(cut.shape, 2 * _SLIP).tolist()
            )
            fits[90 * quarters] = float((_normalised(slips) @ prints.T).max())
            if fits[0] + SETTINGS.clear_turn > 1:
                break
        turn = max(fits, key=lambda turn: fits[turn] - SETTINGS.clear_turn * bool(turn))
        is_plain = fits[turn] >= SETTINGS.least_print_fit
        return max(fits.values()), turn if is_plain else 0


def _colour(pixels: Pixels, one: Detection, gain: float = 1) -> Floats:
    shape = one.seen
    return np.array(
        cv2.mean(cv2.convertScaleAbs(pixels[shape.window], alpha=gain), shape.mask.view(np.uint8))[:3]
    )


def _lab(colours: Floats) -> Floats:
    return cv2.cvtColor((colours / 255).clip(0, 1).astype(np.float32), cv2.COLOR_RGB2Lab)


def _cut(pixels: Pixels, one: Detection, extent: Floats, angle: float) -> Floats:
    """The inside of the part in grey, lying as it usually does, without its shading."""
    step = max(1, SETTINGS.print_share * (extent.prod() / SETTINGS.print_area) ** 0.5)
    size = np.maximum(SETTINGS.print_share * extent / step, 2).round().astype(int) + 2 * _SLIP
    turn = wrap(one.shape.angle, one.period, angle) if one.period else angle
    # Thrice as fine at first, so that thin strokes are averaged and not missed.
    fine = Affine.of(1 / 3, 0, -size / 2).then(Affine.of(step, turn, one.shape.center))
    grey: Floats = cv2.cvtColor(fine.cut(pixels, 3 * size[::-1]), cv2.COLOR_RGB2GRAY).astype(np.float32)
    grey = cv2.GaussianBlur(cv2.resize(grey, size.tolist(), interpolation=cv2.INTER_AREA), (0, 0), 0.6)
    return np.subtract(grey, cv2.GaussianBlur(grey, (0, 0), SETTINGS.print_shading))


def _normalised(prints: Floats) -> Floats:
    rows = prints.reshape(-1, prints.shape[-2] * prints.shape[-1])
    return unit(rows - rows.mean(1, keepdims=True))
