"""The mean colour of a part or a zone."""

from __future__ import annotations

from colorsys import rgb_to_hsv
from functools import partial
from typing import TYPE_CHECKING

from logicad_rules.language.measures import Unit, Words, measure

if TYPE_CHECKING:
    from logicad_perception.measures.detections import Instances
    from logicad_perception.measures.reading import Reading
    from logicad_perception.measures.zones import PlacedZone

# Hues run from here once around, so that the cut lies in pink and not in red.
_FIRST_HUE = -45
# Below these, of 1, a colour is a camera's noise and its white balance.
_DARK = 0.16
_LEAST_CHROMA = 0.06
_LEAST_SATURATION = 0.1

_percentage = partial(measure, "part or zone", unit=Unit.PERCENT, scale=(0, 100))


@_percentage(words=Words("the brightness of {0}", "{0} is too dark", "{0} is too bright"))
def brightness(reading: Reading, subject: Instances | PlacedZone) -> float | None:
    rgb = reading.colour(subject)
    return rgb and 29.9 * rgb[0] + 58.7 * rgb[1] + 11.4 * rgb[2]


@_percentage(words=Words("the saturation of {0}", "{0} is too pale", "{0} is too vivid"))
def saturation(reading: Reading, subject: Instances | PlacedZone) -> float | None:
    rgb = reading.colour(subject)
    return rgb and 100 * (max(rgb) - min(rgb)) / max(*rgb, _DARK)


@measure(
    "part or zone",
    unit=Unit.DEGREES,
    may_lack=True,
    words=Words("the colour of {0}", *["{0} has the wrong colour"] * 2),
)
def hue(reading: Reading, subject: Instances | PlacedZone) -> float | None:
    """Grey and black have none."""
    rgb = reading.colour(subject)
    if not rgb or max(rgb) - min(rgb) < max(_LEAST_CHROMA, _LEAST_SATURATION * max(rgb)):
        return None
    return (360 * rgb_to_hsv(*rgb)[0] - _FIRST_HUE) % 360 + _FIRST_HUE
