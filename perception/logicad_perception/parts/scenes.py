"""Many photos out of a few: the references rearranged, moved and lit in other ways."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from logicad_perception.parts.absences import make_ghost, make_seat
from logicad_perception.parts.arrays import Floats, Labels, Pixels
from logicad_perception.parts.canvas import PATCH
from logicad_perception.parts.shapes import Shape
from logicad_perception.parts.strays import make_stray, mean_colour, stands_out
from logicad_perception.parts.traces import TracedPhoto

# The looks of a made-up foreign thing, and of the made-up seat of a missing part.
STRAY = 254
SEAT = 253

# A part that takes more of the photo than this stays where it is.
_MOVABLE = 0.12
# From this many pixels on, most patches of a part show nothing of its outline.
_BROAD = 25 * PATCH**2


@dataclass(frozen=True)
class Scene:
    pixels: Pixels
    looks: Labels


def vary(photo: TracedPhoto, donors: Sequence[TracedPhoto], random: Generator) -> Scene:
    """Parts from the `donors` are strewn over it, so that neither place nor neighbours give a part away."""
    scene = Scene(photo.pixels.copy(), photo.looks.copy())
    if donors:
        if random.random() < 0.3:
            _drain(scene, photo, random)
        for _ in range(random.integers(3)):
            donor = donors[int(random.integers(len(donors)))]
            _paste(scene, donor, _scrap(donor, random), random)
        movable: dict[str, list[tuple[TracedPhoto, Shape]]] = {}
        for donor in donors:
            for trace in donor.traces:
                if trace.shape.area < _MOVABLE * donor.looks.size:
                    movable.setdefault(trace.mark.part, []).append((donor, trace.shape))
        for choices in sorted(movable.values(), key=lambda choices: -choices[0][1].area):
            room = 0.2 * photo.looks.size / len(movable) / choices[0][1].area
            for _ in range(min(int(room * random.random() + random.random()), 8)):
                _paste(scene, *choices[random.integers(len(choices))], random)
        colours = np.array([trace.colour for donor in donors for trace in donor.traces])
        for _ in range(random.poisson(1 + photo.looks.size / PATCH**2 / 80)):
            _strew(scene, photo, colours, random)
        for _ in range(random.poisson(2 + photo.looks.size / PATCH**2 / 100)):
            _hollow(scene, photo, random)
    moved = _move(scene, random)
    return Scene(_relight(moved.pixels, random), moved.looks)


def _scrap(donor: TracedPhoto, random: Generator) -> Shape:
    """Any piece of the photo. Without these, the seam of a pasted part would give the part away."""
    size = np.array(donor.looks.shape)
    height, width = (size.min() * random.uniform(0.08, 0.3, 2)).astype(int) + 1
    top, left = random.integers(size - (height, width) + 1)
    rows, columns = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    return Shape(rows**2 + columns**2 < random.uniform(1, 2), left, top)


def _paste(scene: Scene, donor: TracedPhoto, shape: Shape, random: Generator) -> None:
    height, width = scene.looks.shape
    turn = random.uniform(0, 360) if random.random() < 0.7 else random.normal(0, 8)
    middle = (shape.mask.shape[1] / 2, shape.mask.shape[0] / 2)
    motion = cv2.getRotationMatrix2D(middle, turn, random.uniform(0.9, 1.1))
    # Around another part half of the time, for parts that touch and parts that lie on others.
    target = random.uniform((0, 0), (width, height))
    if random.random() < 0.5:
        near = donor.traces[random.integers(len(donor.traces))].shape
        target = random.normal(near.center, np.array(near.mask.shape[::-1]) * 0.4 + np.array(middle) * 0.6)
    reach = int(1.1 * np.hypot(*middle)) + 2
    left, top = np.clip(target - reach, 0, (width - 1, height - 1)).astype(int)
    window = np.s_[top : top + 2 * reach, left : left + 2 * reach]
    motion[:, 2] += target - middle - (left, top)

    def warp(picture: Pixels, flags: int = cv2.INTER_LINEAR, border: int = cv2.BORDER_REPLICATE) -> Pixels:
        return cv2.warpAffine(
            picture, motion, scene.looks[window].shape[::-1], flags=flags, borderMode=border
        )

    opacity = warp(shape.mask.astype(np.float32), border=cv2.BORDER_CONSTANT)
    _blend(scene.pixels[window], warp(donor.pixels[shape.window]), opacity)
    np.copyto(scene.looks[window], warp(donor.looks[shape.window], cv2.INTER_NEAREST), where=opacity > 0.5)


def _strew(scene: Scene, photo: TracedPhoto, colours: Floats, random: Generator) -> None:
    pixels, mask = make_stray(random)
    room = np.subtract(scene.looks.shape, mask.shape)
    if room.min() < 0:
        return
    top, left = random.integers(room + 1)
    if random.random() < 0.6:
        host = photo.traces[random.integers(len(photo.traces))].shape
        place = random.integers((host.top, host.left), (host.bottom, host.right))
        top, left = np.clip(place - len(mask) // 2, 0, room)
    window = Shape(mask, left, top).window
    if stands_out(mean_colour(pixels, mask), np.vstack([colours, mean_colour(scene.pixels[window], mask)])):
        _blend(scene.pixels[window], pixels, mask.astype(np.float32))
        scene.looks[window][mask] = STRAY


def _hollow(scene: Scene, photo: TracedPhoto, random: Generator) -> None:
    """Puts a seat of about some part's size on a free place."""
    like = photo.traces[random.integers(len(photo.traces))].shape
    side = int(np.clip(like.area**0.5 * random.uniform(0.7, 1.4), PATCH, 5 * PATCH))
    room = np.subtract(scene.looks.shape, side)
    if room.min() < 0:
        return
    for top, left in random.integers(room + 1, size=(5, 2)):
        window = np.s_[top : top + side, left : left + side]
        under = scene.looks[window]
        # A board or a tray is as free a place as the background is.
        if under.min() == under.max() < SEAT:
            ground, painted = scene.pixels[window], random.random() < 0.4
            pixels, mask = make_seat(ground, random, painted=painted)
            is_stray = painted and stands_out(mean_colour(pixels, mask), mean_colour(ground, mask)[None])
            _blend(ground, pixels, mask.astype(np.float32))
            under[mask] = STRAY if is_stray else SEAT
            return


def _drain(scene: Scene, photo: TracedPhoto, random: Generator) -> None:
    """Leaves only the ghost of a broad part, if its colour is what sets it off from the background."""
    broad = [trace for trace in photo.traces if trace.visible.area > _BROAD]
    if not broad:
        return
    trace = broad[random.integers(len(broad))]
    shape, rim = trace.visible, trace.visible.grown(PATCH // 2, scene.looks.shape)
    around, free = scene.pixels[rim.window], rim.mask & (scene.looks[rim.window] == 0)
    if free.sum() > PATCH**2 and stands_out(trace.colour, mean_colour(around, free)[None]):
        ghost = make_ghost(scene.pixels[shape.window], shape.mask, np.median(around[free], axis=0), random)
        _blend(scene.pixels[shape.window], ghost, shape.mask.astype(np.float32))
        scene.looks[shape.window][shape.mask] = 0


def _blend(under: Pixels, over: Pixels, opacity: Floats) -> None:
    soft = cv2.blur(opacity, (3, 3))
    under[:] = cv2.blendLinear(over, under, soft, 1 - soft)


def _move(scene: Scene, random: Generator) -> Scene:
    size = scene.looks.shape[::-1]
    motion = cv2.getRotationMatrix2D(
        (size[0] / 2, size[1] / 2), random.normal(0, 3), random.uniform(0.93, 1.07)
    )
    motion[:, 2] = motion[:, 2] + random.uniform(-0.06, 0.06, 2) * size
    if random.random() < 0.3:
        motion[0] = (0, 0, size[0]) - motion[0]
    if random.random() < 0.15:
        motion[1] = (0, 0, size[1]) - motion[1]
    # What comes into view at the border is the photo drawn out, mirrored, or a plain bar.
    border = random.choice([cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT, cv2.BORDER_CONSTANT])
    pixels = cv2.warpAffine(scene.pixels, motion, size, borderMode=border)
    looks = cv2.warpAffine(scene.looks, motion, size, flags=cv2.INTER_NEAREST, borderMode=border)
    return Scene(pixels, looks)


def _relight(pixels: Pixels, random: Generator) -> Pixels:
    size = pixels.shape[1::-1]
    cast = random.normal(0, 0.06) * np.array([1, 0, -1]) + random.normal(0, 0.02, 3)
    gains = np.exp(random.uniform(-0.45, 0.35) + cast)
    curves = 255 * np.linspace(0, 1, 256)[:, None] ** np.exp(random.normal(0, 0.12)) * gains
    pixels = cv2.LUT(pixels, curves.clip(0, 255).astype(np.uint8)[:, None])
    shade = (128 * np.exp(random.normal(0, 0.1, (3, 3, 1)))).clip(0, 255).astype(np.uint8).repeat(3, 2)
    pixels = cv2.multiply(pixels, cv2.resize(shade, size), scale=1 / 128)
    if random.random() < 0.4:
        pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.5, 2))
    if random.random() < 0.3:
        _, coded = cv2.imencode(
            ".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(50, 90))]
        )
        pixels = np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR_RGB))
    return pixels
