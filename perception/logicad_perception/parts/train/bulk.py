"""The marks of a bulk part are samples, so what is not marked need not be background."""

from dataclasses import replace

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask, patches
from logicad_perception.parts.predict.backbone import DEEP, Backbone
from logicad_perception.parts.references import References
from logicad_perception.parts.train.annotations import UNLABELLED, AnnotatedPhoto
from logicad_perception.settings import PATCH


def spare_bulk(
    references: References, photos: list[AnnotatedPhoto], backbone: Backbone
) -> list[AnnotatedPhoto]:
    """Takes the background label off every patch that is more like the samples than like the rest."""
    bulk = {part.name for part in references.parts if part.bulk}
    numbers = [number for number, (part, _) in enumerate(references.classes, 1) if part in bulk]
    if not numbers:
        return photos
    everything = np.ones_like(_shares(photos[0].class_map), bool)
    features = np.concatenate([backbone.features(photo.pixels, everything)[DEEP] for photo in photos])
    labels = np.concatenate([photo.class_map for photo in photos])
    unmarked = _shares(labels == 0) > 0.5
    if unmarked.sum() < 2:
        return photos

    samples = [(shares := _shares(labels == each).ravel()) >= 0.9 * shares.max() for each in numbers]
    closest = np.sort(features[unmarked.ravel()] @ features[np.any(samples, axis=0)].T, axis=1)[:, -3:]
    likeness = (closest.mean(1).clip(0, 1) * 255).astype(np.uint8)
    alike = np.zeros(unmarked.shape, bool)
    alike[unmarked] = likeness > cv2.threshold(likeness, 0, 1, cv2.THRESH_OTSU)[0]
    labels[(labels == 0) & alike.repeat(PATCH, 0).repeat(PATCH, 1)] = UNLABELLED
    return [
        replace(photo, class_map=own)
        for photo, own in zip(photos, np.split(labels, len(photos)), strict=True)
    ]


def _shares(mask: Mask) -> Floats:
    return np.asarray(patches(mask, PATCH).mean((2, 3)))
