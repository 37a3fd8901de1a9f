"""Synthetic anomalies: what a missing part leaves behind.

A good photo never shows what lies behind a part. Without these, the head would take the hole of a missing
screw for a screw, and an empty glass for its contents.
"""

import cv2
import numpy as np
from numpy.random import Generator

from logicad_perception.arrays import Floats, Mask, Pixels
from logicad_perception.measures.shapes import Shape, axes
from logicad_perception.parts.train.annotations import AnnotatedPhoto
from logicad_perception.parts.train.foreign_objects import mean_colour, random_colour, stands_out
from logicad_perception.parts.train.sample import EMPTY_SEAT, FOREIGN_OBJECT, Sample, blend
from logicad_perception.settings import PATCH, SETTINGS


def erase(sample: Sample, shape: Shape) -> None:
    """Paints over the shape with what lies around it."""
    gone, around = (shape.grown(reach, sample.class_map.shape) for reach in (4, 12))
    hole = np.zeros(sample.class_map.shape, np.uint8)
    hole[gone.window] = gone.mask
    pixels, class_map, hole = (
        sample.pixels[around.window],
        sample.class_map[around.window],
        hole[around.window],
    )
    if hole.all():
        return
    # At a quarter of the size, since the time grows with the pixels to fill.
    size = np.maximum(2, np.array(hole.shape[::-1]) // 4).tolist()
    coarse = cv2.inpaint(cv2.resize(pixels, size), cv2.resize(hole, size), 2, cv2.INPAINT_TELEA)
    blend(pixels, cv2.resize(coarse, hole.shape[::-1]), hole.astype(np.float32))
    class_map[hole > 0] = np.bincount(class_map[hole == 0]).argmax()


def add_empty_seat(sample: Sample, photo: AnnotatedPhoto, random: Generator) -> None:
    """Puts a seat of about some part's size on a free place."""
    like = photo.annotations[random.integers(len(photo.annotations))].shape
    side = int(np.clip(like.area**0.5 * random.uniform(0.7, 1.4), PATCH, 5 * PATCH))
    room = np.subtract(sample.class_map.shape, side)
    if room.min() < 0:
        return
    for top, left in random.integers(room + 1, size=(5, 2)):
        window = np.s_[top : top + side, left : left + side]
        under = sample.class_map[window]
        # A board or a tray is as free a place as the background is.
        if under.min() == under.max() < EMPTY_SEAT:
            ground, painted = sample.pixels[window], random.random() < 0.4
            pixels, mask = _make_seat(ground, random, painted=painted)
            is_foreign = painted and stands_out(mean_colour(pixels, mask), mean_colour(ground, mask)[None])
            blend(ground, pixels, mask.astype(np.float32))
            under[mask] = FOREIGN_OBJECT if is_foreign else EMPTY_SEAT
            return


def drain(sample: Sample, photo: AnnotatedPhoto, random: Generator) -> None:
    """Leaves only the ghost of a broad part, if its colour is what sets it off from the background."""
    broad = [
        annotation
        for annotation in photo.annotations
        if annotation.visible.area > SETTINGS.broad_patches * PATCH**2
    ]
    if not broad:
        return
    annotation = broad[random.integers(len(broad))]
    shape, rim = annotation.visible, annotation.visible.grown(PATCH // 2, sample.class_map.shape)
    around, free = sample.pixels[rim.window], rim.mask & (sample.class_map[rim.window] == 0)
    if free.sum() > PATCH**2 and stands_out(annotation.colour, mean_colour(around, free)[None]):
        ghost = _make_ghost(sample.pixels[shape.window], shape.mask, np.median(around[free], axis=0), random)
        blend(sample.pixels[shape.window], ghost, shape.mask.astype(np.float32))
        sample.class_map[shape.window][shape.mask] = 0


def _make_seat(ground: Pixels, random: Generator, *, painted: bool) -> tuple[Pixels, Mask]:
    """A square of `ground` with hollows one inside another. `painted`, they make a wrong part."""
    side = len(ground)

    def waves(count: int) -> Floats:
        return cv2.resize(random.normal(0, 1, (count, count)), (side, side), interpolation=cv2.INTER_CUBIC)

    points = np.stack(np.meshgrid(*[np.linspace(-1, 1, side)] * 2), axis=-1)
    squareness, ragged = random.choice([2, 2, 6]), random.uniform(0, 0.08)
    frame = axes(random.uniform(0, 180)) * [[1], [1 + random.exponential(0.2)]]
    pixels, whole = ground.astype(float), np.zeros((side, side), bool)
    for radius in (0.9, *sorted(random.uniform(0.2, 0.8, random.integers(1, 4)), reverse=True)):
        middle = random.normal(0, 0.25 * (0.9 - radius), 2)
        mask = np.linalg.norm((points - middle) @ frame.T, squareness, axis=-1) + ragged * waves(10) < radius
        # The narrower a hollow, the likelier it is to be deep and dark.
        gain = random.uniform(0, 0.3) if random.random() > radius else np.exp(random.normal(-0.1, 0.35))
        light = points @ random.normal(0, 0.25, 2) + random.uniform(0, 0.25) * waves(side // 4)
        colour = random_colour(random) if painted else ground * np.exp(random.normal(0, 0.06, 3))
        np.copyto(pixels, colour * gain * np.exp(light)[..., None], where=mask[..., None])
        whole |= mask
    return pixels.clip(0, 255).astype(np.uint8), whole


def _make_ghost(pixels: Pixels, mask: Mask, ground: Floats, random: Generator) -> Pixels:
    """The glints and lines of what is under the `mask`, on the colour of the `ground`."""
    grey, weight = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), mask.astype(np.float32)
    sigma = random.uniform(4, 12)
    body = cv2.GaussianBlur(grey * weight, (0, 0), sigma) / (cv2.GaussianBlur(weight, (0, 0), sigma) + 1e-6)
    ghost: Floats = ground + random.uniform(0.5, 3) * (grey - body)[..., None]
    return ghost.clip(0, 255).astype(np.uint8)
