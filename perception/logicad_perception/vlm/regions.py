"""Regions of interest: the crops that go to the model with the whole photo."""

from collections import ChainMap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from logicad_perception.image import load_photo
from logicad_perception.observation import Context
from logicad_perception.vlm.images import PromptImage
from logicad_rules.sources import Box, RuleFile

MOST_ZONES = 24

_CROP_SIDE = 512
# Of a box's size, on each side, so that a thing on its border is seen whole.
_MARGIN = 0.08


class RegionOfInterest(NamedTuple):
    """`box` is in the photo's pixels."""

    label: str
    box: Box


class Zones:
    """Where the rule file's zones lie in a photo."""

    def __init__(self, file: RuleFile, references: Path | None) -> None:
        zones = [zone for zone in file.zones.values() if not zone.grid]
        if len(zones) > MOST_ZONES:
            zones = [zone for zone in file.zones.values() if not zone.cell_of][:MOST_ZONES]
        self._zones = zones
        # Measured parts place the zones themselves. With no reference, a zone is in the photo's own pixels.
        unplaced = zones and file.references and not file.parts
        # The bit depth does not change the size.
        self._size = load_photo(file.references[0].path(references), 16).size if unplaced else None

    def on(self, photo: Image.Image, context: Context) -> Iterator[RegionOfInterest]:
        placed = ChainMap(*(getattr(each, "zones", {}) for each in context.observations))
        width, height = self._size or photo.size
        for zone in self._zones:
            if zone.name in placed:
                xs, ys = zip(*placed[zone.name], strict=True)
            elif not zone.follows:
                xs = tuple(x * photo.width / width for x in zone.box[::2])
                ys = tuple(y * photo.height / height for y in zone.box[1::2])
            else:
                continue
            yield RegionOfInterest(f"the zone `{zone.name}`", Box(min(xs), min(ys), max(xs), max(ys)))


def crop(photo: Image.Image, box: Box) -> PromptImage | None:
    """None if next to nothing of the box lies in the photo."""
    across, down = _MARGIN * (box.right - box.left), _MARGIN * (box.bottom - box.top)
    left, top = max(0, round(box.left - across)), max(0, round(box.top - down))
    right, bottom = min(photo.width, round(box.right + across)), min(photo.height, round(box.bottom + down))
    if min(right - left, bottom - top) < 8:
        return None
    return PromptImage(photo.crop((left, top, right, bottom)), _CROP_SIDE)
