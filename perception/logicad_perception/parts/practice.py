"""What the backbone makes of many scenes, beside what they really show."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Labels, Mask
from logicad_perception.measures.shapes import regions
from logicad_perception.parts.backbone import Backbone
from logicad_perception.parts.backdrop import Backdrop
from logicad_perception.parts.fitting import surroundings
from logicad_perception.parts.kinds import describe
from logicad_perception.parts.references import References
from logicad_perception.parts.scene import SEAT, STRAY, Scene
from logicad_perception.parts.traces import UNLABELLED, TracedPhoto
from logicad_perception.parts.variation import vary

# There are scenes enough for about this many patches, and for this many copies of each reference.
_PATCHES = 32_000
_COPIES = 6
_FEWEST_SCENES = 18


@dataclass(frozen=True)
class Exercise:
    """One scene. `features` and `targets` have a row for each patch, and `usual` leaves out what is made up.

    `descriptions` has the part, the kind and the description of each instance that has a kind.
    """

    features: Floats
    targets: Labels
    usual: Floats
    descriptions: Sequence[tuple[str, str, Floats]]


def practise(
    references: References,
    photos: Sequence[TracedPhoto],
    backbone: Backbone,
    backdrop: Backdrop,
    inspected: Mask,
) -> list[Exercise]:
    """The references as they are come first. The two labels after the parts' are for seats and strays."""
    label_of = np.full(256, UNLABELLED, np.uint8)
    label_of[: len(references.looks) + 1] = [0, *(references.label(part) for part, _ in references.looks)]
    label_of[[SEAT, STRAY]] = len(references.parts) + 1, len(references.parts) + 2
    # The last one written is the smallest.
    traces = sorted(
        (trace for photo in photos for trace in photo.traces), key=lambda trace: -trace.visible.area
    )
    smallest = {(trace.mark.part, trace.mark.kind): trace.visible.area for trace in traces}

    def exercise(number: int) -> Exercise:
        lap, index = divmod(number, len(photos))
        photo, random = photos[index], np.random.default_rng(number)
        scene = (
            vary(photo, photos if lap % 4 != 1 else (), random) if lap else Scene(photo.pixels, photo.looks)
        )
        # Under other light the backdrop is looked at too, so the lesson must know it.
        shown = backdrop.shown(scene.pixels, inspected) | (lap % 12 == 1)
        features = backbone.features(scene.pixels, shown)
        targets = surroundings(cv2.LUT(scene.looks, label_of), shown)
        descriptions = [
            (part, kind, describe(shape, scene.pixels, features, shown))
            for look, (part, kind) in enumerate(references.looks, 1)
            if kind
            for shape in regions(scene.looks == look, 0.4 * smallest[part, kind])
        ]
        made_up = np.isin(targets, label_of[[SEAT, STRAY]]).any((1, 2))
        return Exercise(features, targets, features[~made_up], descriptions)

    patches = np.mean([backdrop.shown(photo.pixels, inspected).sum() for photo in photos])
    count = max(min(math.ceil(_PATCHES / 1.25 / patches), 120), _COPIES * len(photos), _FEWEST_SCENES)
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(exercise, range(count)))
