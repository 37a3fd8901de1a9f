"""From the good photos on the canvas to how the product should look."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from logicad_perception.appearance.comparison import Appearance
from logicad_perception.appearance.known_defects import KnownDefects
from logicad_perception.appearance.memory_bank import MemoryBank
from logicad_perception.arrays import Floats, Mask
from logicad_perception.augmentation import relit
from logicad_perception.parts.canvas import Crop
from logicad_perception.parts.predict.backbone import Backbone
from logicad_perception.parts.predict.detector import PartDetector
from logicad_perception.settings import SETTINGS
from logicad_rules.sources import in_order


def fit_appearance(
    good: Mapping[str, Crop],
    features: Sequence[Floats],
    shown: Mask,
    backbone: Backbone,
    detector: PartDetector,
    bad: Sequence[Crop],
) -> Appearance:
    """Each photo comes under its hash. While there is room, the bank gets a copy in other light too."""
    crops, rigid = list(good.values()), detector.model.canvas.product is not None
    room = SETTINGS.most_pictures if rigid else max(len(crops), SETTINGS.most_pairs // int(shown.sum()) ** 2)
    owners = np.tile(np.arange(len(crops)), 2)[: min(room, SETTINGS.most_pictures)]

    def encode(number: int) -> Floats:
        return backbone.features(relit(crops[owners[number]].pixels, number), shown)

    features = [*features, *in_order(encode, range(len(crops), len(owners)), 2)]
    found = list(in_order(lambda each: detector.detect_in(*each), zip(crops, features, strict=False), 2))
    appearance = Appearance.of(list(good), MemoryBank.of(features, owners, shown, rigid=rigid), found)
    comparing = detector.with_appearance(appearance)

    def with_oddness(crop: Crop) -> tuple[Floats, Floats] | None:
        own = backbone.features(crop.pixels, shown)
        found = comparing.detect_in(crop, own)
        # Such a photo is rejected anyway, and shows no one defect.
        if found.flaw:
            return None
        weights = np.where(found.maps["rest"](), SETTINGS.rest_oddness, 1)
        return own, (found.maps["unlike"]() * weights)[shown]

    odd = list(filter(None, in_order(with_oddness, bad, 2)))
    return replace(appearance, defects=KnownDefects.of(appearance.bank, features, odd)) if odd else appearance
