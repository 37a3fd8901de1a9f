"""The marks of a bulk part are samples, so what is not marked need not be background."""

from dataclasses import replace

import cv2
import numpy as np

from logicad_perception.parts.arrays import Floats
from logicad_perception.parts.canvas import PATCH, shrink
from logicad_perception.parts.tracing import UNLABELLED, TracedPhoto


def spare_bulk(photo: TracedPhoto, features: Floats, samples: Floats) -> TracedPhoto:
    """Takes the background label off every patch that is more like the `samples` than like the rest."""
    unmarked = shrink((photo.looks == 0).astype(np.float32), PATCH) > 0.5
    own = features[unmarked.ravel()]
    if len(own) < 2:
        return photo
    likeness = np.sort(own @ samples.T, axis=1)[:, -3:].mean(1)
    threshold, _ = cv2.threshold((likeness.clip(0, 1) * 255).astype(np.uint8), 0, 1, cv2.THRESH_OTSU)
    alike = np.zeros(unmarked.shape, np.uint8)
    alike[unmarked] = likeness * 255 > threshold
    spared = cv2.resize(alike, photo.looks.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
    return replace(photo, looks=np.where(spared & (photo.looks == 0), np.uint8(UNLABELLED), photo.looks))
