"""Many photos out of a few: the references rearranged, moved and lit in other ways."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from logicad_perception.arrays import Floats, Pixels
from logicad_perception.measures.shapes import Shape
from logicad_perception.parts.absences import drain, erase, hollow
from logicad_perception.parts.camera import reshoot
from logicad_perception.parts.canvas import PATCH
from logicad_perception.parts.scene import Scene, blend
from logicad_perception.parts.strays import strew
from logicad_perception.parts.traces import TracedPhoto

# A part that takes more of the photo than this stays where it is.
_MOVABLE = 0.12


def vary(photo: TracedPhoto, donors: Sequence[TracedPhoto], random: Generator) -> Scene:
    """Parts from the `donors` are strewn over it, so that neither place nor neighbours give a part away."""
    scene = Scene(photo.pixels.copy(), photo.looks.copy())
    if donors:
        _rearrange(scene, photo, donors, random)
        patches = photo.looks.size / PATCH**2
        colours = np.array([trace.colour for donor in donors for trace in donor.traces])
        for _ in range(random.poisson(1 + patches / 80)):
            strew(scene, [trace.shape for trace in photo.traces], colours, random)
        for _ in range(random.poisson(2 + patches / 100)):
            hollow(scene, photo, random)
    return reshoot(scene, random)


def _rearrange(scene: Scene, photo: TracedPhoto, donors: Sequence[TracedPhoto], random: Generator) -> None:
    movable: dict[str, list[tuple[TracedPhoto, Shape]]] = {}
    for donor in donors:
        for trace in donor.traces:
            if trace.shape.area < _MOVABLE * donor.looks.size:
                movable.setdefault(trace.mark.part, []).append((donor, trace.shape))
    kinds = sorted(movable.values(), key=lambda choices: -choices[0][1].area)
    if random.random() < 0.3:
        drain(scene, photo, random)
    for donor, shape in (choice for choices in kinds for choice in choices):
        if donor is photo and random.random() < 0.25:
            erase(scene, shape)
            if random.random() < 0.5:
                others = kinds[random.integers(len(kinds))]
                _paste(
                    scene, *others[random.integers(len(others))], shape.center, random.normal(0, 8), random
                )
    for _ in range(random.integers(3)):
        donor = donors[int(random.integers(len(donors)))]
        _scatter(scene, donor, _scrap(donor, random), random)
    for choices in kinds:
        room = 0.2 * photo.looks.size / len(kinds) / choices[0][1].area
        for _ in range(min(int(room * random.random() + random.random()), 8)):
            _scatter(scene, *choices[random.integers(len(choices))], random)


def _scrap(donor: TracedPhoto, random: Generator) -> Shape:
    """Any piece of the photo. Without these, the seam of a pasted part would give the part away."""
    size = np.array(donor.looks.shape)
    height, width = (size.min() * random.uniform(0.08, 0.3, 2)).astype(int) + 1
    top, left = random.integers(size - (height, width) + 1)
    rows, columns = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    return Shape(rows**2 + columns**2 < random.uniform(1, 2), left, top)


def _scatter(scene: Scene, donor: TracedPhoto, shape: Shape, random: Generator) -> None:
    turn = random.uniform(0, 360) if random.random() < 0.7 else random.normal(0, 8)
    target = random.uniform((0, 0), scene.looks.shape[::-1])
    # Around another part half of the time, for parts that touch and parts that lie on others.
    if random.random() < 0.5:
        near = donor.traces[random.integers(len(donor.traces))].shape
        spread = 0.4 * np.array(near.mask.shape) + 0.3 * np.array(shape.mask.shape)
        target = random.normal(near.center, spread[::-1])
    _paste(scene, donor, shape, target, turn, random)


def _paste(
    scene: Scene, donor: TracedPhoto, shape: Shape, target: Floats, turn: float, random: Generator
) -> None:
    height, width = scene.looks.shape
    middle = (shape.mask.shape[1] / 2, shape.mask.shape[0] / 2)
    motion = cv2.getRotationMatrix2D(middle, turn, random.uniform(0.9, 1.1))
    reach = int(1.1 * np.hypot(*middle)) + 2
    left, top = np.clip(target - reach, 0, (width - 1, height - 1)).astype(int)
    window = np.s_[top : top + 2 * reach, left : left + 2 * reach]
    motion[:, 2] += target - middle - (left, top)

    def warp(picture: Pixels, flags: int = cv2.INTER_LINEAR, border: int = cv2.BORDER_REPLICATE) -> Pixels:
        return cv2.warpAffine(
            picture, motion, scene.looks[window].shape[::-1], flags=flags, borderMode=border
        )

    opacity = warp(shape.mask.astype(np.float32), border=cv2.BORDER_CONSTANT)
    blend(scene.pixels[window], warp(donor.pixels[shape.window]), opacity)
    np.copyto(scene.looks[window], warp(donor.looks[shape.window], cv2.INTER_NEAREST), where=opacity > 0.5)
