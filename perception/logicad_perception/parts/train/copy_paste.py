"""Copy-paste augmentation: many training samples out of a few references."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from logicad_perception.arrays import Floats, Pixels
from logicad_perception.augmentation import reshoot
from logicad_perception.measures.shapes import Shape
from logicad_perception.parts.train.annotations import AnnotatedPhoto
from logicad_perception.parts.train.foreign_objects import add_foreign_object
from logicad_perception.parts.train.missing_parts import add_empty_seat, drain, erase
from logicad_perception.parts.train.sample import Sample, blend
from logicad_perception.settings import PATCH, SETTINGS


def augment(photo: AnnotatedPhoto, donors: Sequence[AnnotatedPhoto], random: Generator) -> Sample:
    """Parts from the `donors` are strewn over it, so that neither place nor neighbours give a part away."""
    sample = Sample(photo.pixels.copy(), photo.class_map.copy())
    if donors:
        _rearrange(sample, photo, donors, random)
        patches = photo.class_map.size / PATCH**2
        colours = np.array([annotation.colour for donor in donors for annotation in donor.annotations])
        for _ in range(random.poisson(1 + patches / 80)):
            add_foreign_object(
                sample, [annotation.shape for annotation in photo.annotations], colours, random
            )
        for _ in range(random.poisson(2 + patches / 100)):
            add_empty_seat(sample, photo, random)
    return Sample(*reshoot(sample.pixels, sample.class_map, random))


def _rearrange(
    sample: Sample, photo: AnnotatedPhoto, donors: Sequence[AnnotatedPhoto], random: Generator
) -> None:
    movable: dict[str, list[tuple[AnnotatedPhoto, Shape]]] = {}
    for donor in donors:
        for annotation in donor.annotations:
            if annotation.shape.area < SETTINGS.movable_share * donor.class_map.size:
                movable.setdefault(annotation.mark.part, []).append((donor, annotation.shape))
    kinds = sorted(movable.values(), key=lambda choices: -choices[0][1].area)
    if random.random() < 0.3:
        drain(sample, photo, random)
    for donor, shape in (choice for choices in kinds for choice in choices):
        if donor is photo and random.random() < 0.25:
            erase(sample, shape)
            if random.random() < 0.5:
                others = kinds[random.integers(len(kinds))]
                _paste(
                    sample, *others[random.integers(len(others))], shape.center, random.normal(0, 8), random
                )
    for _ in range(random.integers(3)):
        donor = donors[int(random.integers(len(donors)))]
        _scatter(sample, donor, _scrap(donor, random), random)
    for choices in kinds:
        room = 0.2 * photo.class_map.size / len(kinds) / choices[0][1].area
        for _ in range(min(int(room * random.random() + random.random()), 8)):
            _scatter(sample, *choices[random.integers(len(choices))], random)


def _scrap(donor: AnnotatedPhoto, random: Generator) -> Shape:
    """Any piece of the photo. Without these, the seam of a pasted part would give the part away."""
    size = np.array(donor.class_map.shape)
    height, width = (size.min() * random.uniform(0.08, 0.3, 2)).astype(int) + 1
    top, left = random.integers(size - (height, width) + 1)
    rows, columns = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    return Shape(rows**2 + columns**2 < random.uniform(1, 2), left, top)


def _scatter(sample: Sample, donor: AnnotatedPhoto, shape: Shape, random: Generator) -> None:
    turn = random.uniform(0, 360) if random.random() < 0.7 else random.normal(0, 8)
    target = random.uniform((0, 0), sample.class_map.shape[::-1])
    # Around another part half of the time, for parts that touch and parts that lie on others.
    if random.random() < 0.5:
        near = donor.annotations[random.integers(len(donor.annotations))].shape
        spread = 0.4 * np.array(near.mask.shape) + 0.3 * np.array(shape.mask.shape)
        target = random.normal(near.center, spread[::-1])
    _paste(sample, donor, shape, target, turn, random)


def _paste(
    sample: Sample, donor: AnnotatedPhoto, shape: Shape, target: Floats, turn: float, random: Generator
) -> None:
    height, width = sample.class_map.shape
    middle = (shape.mask.shape[1] / 2, shape.mask.shape[0] / 2)
    motion = cv2.getRotationMatrix2D(middle, turn, random.uniform(0.9, 1.1))
    reach = int(1.1 * np.hypot(*middle)) + 2
    left, top = np.clip(target - reach, 0, (width - 1, height - 1)).astype(int)
    window = np.s_[top : top + 2 * reach, left : left + 2 * reach]
    motion[:, 2] += target - middle - (left, top)

    def warp(picture: Pixels, flags: int = cv2.INTER_LINEAR, border: int = cv2.BORDER_REPLICATE) -> Pixels:
        return cv2.warpAffine(
            picture, motion, sample.class_map[window].shape[::-1], flags=flags, borderMode=border
        )

    opacity = warp(shape.mask.astype(np.float32), border=cv2.BORDER_CONSTANT)
    blend(sample.pixels[window], warp(donor.pixels[shape.window]), opacity)
    np.copyto(
        sample.class_map[window], warp(donor.class_map[shape.window], cv2.INTER_NEAREST), where=opacity > 0.5
    )
