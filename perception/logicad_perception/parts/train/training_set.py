"""The training set: the backbone's features of many augmented samples, with their labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Labels, Mask
from logicad_perception.measures.shapes import regions
from logicad_perception.parts.predict.backbone import DEEP, Backbone
from logicad_perception.parts.predict.backdrop import Backdrop
from logicad_perception.parts.predict.kinds import describe
from logicad_perception.parts.references import References
from logicad_perception.parts.train.annotations import UNLABELLED, AnnotatedPhoto
from logicad_perception.parts.train.copy_paste import augment
from logicad_perception.parts.train.fit_head import surroundings
from logicad_perception.parts.train.sample import EMPTY_SEAT, FOREIGN_OBJECT, Sample
from logicad_perception.settings import SETTINGS
from logicad_rules.sources import in_order


@dataclass(frozen=True)
class Encoded:
    """One sample. `features` and `targets` have a row for each patch, and `usual` for each normal one.

    `descriptions` has the part, the kind and the description of each instance that has a kind.
    """

    features: Floats
    targets: Labels
    usual: Floats
    descriptions: Sequence[tuple[str, str, Floats]]


def training_set(
    references: References,
    photos: Sequence[AnnotatedPhoto],
    backbone: Backbone,
    backdrop: Backdrop,
    inspected: Mask,
) -> list[Encoded]:
    """The references as they are come first. The two labels after the parts' are for synthetic anomalies."""
    label_of = np.full(256, UNLABELLED, np.uint8)
    label_of[: len(references.classes) + 1] = [0, *(references.label(part) for part, _ in references.classes)]
    label_of[[EMPTY_SEAT, FOREIGN_OBJECT]] = len(references.parts) + 1, len(references.parts) + 2
    # The last one written is the smallest.
    annotations = sorted(
        (annotation for photo in photos for annotation in photo.annotations),
        key=lambda annotation: -annotation.visible.area,
    )
    smallest = {
        (annotation.mark.part, annotation.mark.kind): annotation.visible.area for annotation in annotations
    }

    def encode(number: int) -> Encoded:
        lap, index = divmod(number, len(photos))
        photo, random = photos[index], np.random.default_rng(number)
        sample = (
            augment(photo, photos if lap % 4 != 1 else (), random)
            if lap
            else Sample(photo.pixels, photo.class_map)
        )
        # Under other light the backdrop is looked at too, so the model must know it.
        shown = backdrop.shown(sample.pixels, inspected) | (lap % 12 == 1)
        features = backbone.features(sample.pixels, shown)[DEEP]
        targets = surroundings(cv2.LUT(sample.class_map, label_of), shown)
        descriptions = [
            (part, kind, describe(shape, sample.pixels, features, shown))
            for number, (part, kind) in enumerate(references.classes, 1)
            if kind
            for shape in regions(sample.class_map == number, 0.4 * smallest[part, kind])
        ]
        made_up = np.isin(targets, label_of[[EMPTY_SEAT, FOREIGN_OBJECT]]).any((1, 2))
        return Encoded(features, targets, features[~made_up], descriptions)

    patches = np.mean([backdrop.shown(photo.pixels, inspected).sum() for photo in photos])
    count = max(
        min(math.ceil(SETTINGS.training_patches / 1.25 / patches), SETTINGS.most_samples),
        SETTINGS.copies * len(photos),
        SETTINGS.fewest_samples,
    )
    return list(in_order(encode, range(count), 2))
