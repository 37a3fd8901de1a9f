"""Pictures of a fuse board on a conveyor belt. Each has its own place, light and noise."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from logicad_rules.sources import Box

SIZE = (800, 560)
# The middle of each thing, in the pixels of a picture that is neither moved nor turned.
BOARD = (400, 280)
SCREWS = ((140, 125), (660, 125), (140, 435), (660, 435))
FUSES = ((280, 205), (400, 205), (520, 205))
LABEL = (400, 390)
RATINGS = {"red": ((214, 48, 49), "10"), "blue": ((41, 110, 226), "15"), "yellow": ((244, 196, 36), "20")}

_BOARD_SIZE, _SCREW_SIZE, _FUSE_SIZE, _LABEL_SIZE = (640, 420), (60, 60), (72, 124), (230, 84)
_CRACK = ((719, 290), (668, 305), (640, 292), (596, 318), (560, 312))
_COPPER = (196, 160, 84)
# Things are drawn this many times too large and scaled down, which smooths their edges.
_FINE = 3

Point = tuple[float, float]


@dataclass(frozen=True)
class Board:
    """How a board was put together. The defaults make a good one.

    `screws` are in reading order, and a fuse that is None is left out. `label_shift` is in pixels, and
    `label_turn` in degrees against the clock.
    """

    screws: tuple[bool, ...] = (True, True, True, True)
    fuses: tuple[str | None, ...] = ("red", "blue", "yellow")
    label: bool = True
    label_shift: Point = (0, 0)
    label_turn: float = 0
    cracked: bool = False


def marks() -> list[tuple[str, Box]]:
    """The boxes around the parts of `draw(Board(), 0)`, each after its part and kind."""
    things = [
        ("board", BOARD, _BOARD_SIZE),
        *(("screw", place, _SCREW_SIZE) for place in SCREWS),
        *((f"fuse {kind}", place, _FUSE_SIZE) for kind, place in zip(Board().fuses, FUSES, strict=True)),
        ("label", LABEL, _LABEL_SIZE),
    ]
    return [
        (name, Box(x - width / 2 - 2, y - height / 2 - 2, x + width / 2 + 2, y + height / 2 + 2))
        for name, (x, y), (width, height) in things
    ]


def draw(board: Board, seed: int, *, blur: float = 0) -> Image.Image:
    """The same seed gives the same picture. With seed 0 all lies where `marks` says."""
    random = np.random.default_rng(seed)

    def scatter(spread: float) -> float:
        return float(np.clip(random.normal(), -2.5, 2.5)) * spread * bool(seed)

    product = Image.new("RGBA", SIZE)
    _put(product, _bare_board(), BOARD, 0)
    if board.cracked:
        ImageDraw.Draw(product).line(_CRACK, (8, 30, 22), 3)
    for present, place in zip(board.screws, SCREWS, strict=True):
        if present:
            _put(product, _screw(), place, random.uniform(0, 90))
    for kind, (x, y) in zip(board.fuses, FUSES, strict=True):
        if kind:
            _put(product, _fuse(kind), (x + scatter(1), y + scatter(1)), scatter(0.7))
    if board.label:
        x, y = np.add(LABEL, board.label_shift).tolist()
        _put(product, _label(), (x + scatter(2), y + scatter(2)), board.label_turn + scatter(0.5))
    scene = _belt(random)
    _put(scene, product, (BOARD[0] + scatter(9), BOARD[1] + scatter(7)), scatter(1))

    pixels = np.asarray(scene.convert("RGB").filter(ImageFilter.GaussianBlur(0.5 + blur)), np.float32)
    down, across = np.ogrid[-1 : 1 : SIZE[1] * 1j, -1 : 1 : SIZE[0] * 1j]
    light = 1 + scatter(0.07) + scatter(0.05) * across + scatter(0.05) * down - 0.07 * (across**2 + down**2)
    pixels *= light[..., None] * [1 + scatter(0.015) for _ in "RGB"]
    pixels += 3 * random.standard_normal(pixels.shape, np.float32)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def _put(scene: Image.Image, thing: Image.Image, middle: Point, turn: float) -> None:
    """With its shadow."""
    room = 12 + round(max(thing.size) / 2 * abs(math.sin(math.radians(turn))))
    padded = thing.crop((-room, -room, thing.width + room, thing.height + room))
    left, top = round(middle[0] - padded.width / 2), round(middle[1] - padded.height / 2)
    turned = padded.rotate(turn, Image.Resampling.BILINEAR)
    shadow = Image.new("RGBA", turned.size)
    shadow.putalpha(turned.getchannel("A").filter(ImageFilter.BoxBlur(3)).point(lambda alpha: alpha * 0.45))
    scene.alpha_composite(shadow, (left + 2, top + 4))
    scene.alpha_composite(turned, (left, top))


def _belt(random: np.random.Generator) -> Image.Image:
    ribs = 4 * np.sin(np.arange(SIZE[0]) / 2.5 + random.uniform(0, 7)) + random.normal(0, 1.5, (SIZE[1], 1))
    return Image.fromarray((ribs[..., None] + (58, 60, 66)).astype(np.uint8)).convert("RGBA")


class _Sketch:
    """One thing, drawn in coordinates that start at its middle."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self._picture = Image.new("RGBA", (size[0] * _FINE, size[1] * _FINE))
        self._pen = ImageDraw.Draw(self._picture)

    def _at(self, x: float, y: float) -> Point:
        return (x + self._size[0] / 2) * _FINE, (y + self._size[1] / 2) * _FINE

    def block(self, middle: Point, size: Point, radius: float, colour: tuple[int, ...]) -> None:
        (x, y), (width, height) = middle, size
        corners = (self._at(x - width / 2, y - height / 2), self._at(x + width / 2, y + height / 2))
        self._pen.rounded_rectangle(corners, radius * _FINE, colour)

    def disc(self, middle: Point, radius: float, colour: tuple[int, ...]) -> None:
        self._pen.circle(self._at(*middle), radius * _FINE, colour)

    def line(self, points: list[Point], width: int, colour: tuple[int, ...]) -> None:
        self._pen.line([self._at(*point) for point in points], colour, width * _FINE, "curve")

    def text(self, middle: Point, text: str, size: int, colour: tuple[int, ...]) -> None:
        self._pen.text(self._at(*middle), text, colour, ImageFont.load_default(size * _FINE), "mm")

    def finished(self, shading: float) -> Image.Image:
        """Lit from above."""
        light = Image.linear_gradient("L").point(lambda level: 255 - level * shading).resize(self._size)
        return ImageChops.multiply(self._picture.reduce(_FINE), light.convert("RGBA"))


def _from_middle(place: Point) -> Point:
    return place[0] - BOARD[0], place[1] - BOARD[1]


@cache
def _bare_board() -> Image.Image:
    sketch = _Sketch(_BOARD_SIZE)
    sketch.block((0, 0), _BOARD_SIZE, 22, (16, 88, 60))
    sketch.block((0, 0), (_BOARD_SIZE[0] - 8, _BOARD_SIZE[1] - 8), 19, (22, 112, 76))
    track, print_ = (36, 138, 96), (206, 226, 214)
    for number, (x, y) in enumerate(map(_from_middle, FUSES)):
        level = 22 + 14 * number
        sketch.line([(x, y), (x, level - 12), (x + 12, level), (255, level)], 6, track)
        sketch.line([(x, y), (x, -160), (x - 14, -174), (-190, -174)], 6, track)
        sketch.disc((255, level), 5, _COPPER)
        sketch.text((x - 22, y + 82), f"F{number + 1}", 15, print_)
        for side in (-1, 1):
            sketch.block((x, y + 34 * side), (22, 7), 3, _COPPER)
    for row in range(5):
        sketch.line([(-275, -60 + 26 * row), (-215, -60 + 26 * row), (-195, -40 + 26 * row)], 4, track)
        sketch.disc((-275, -60 + 26 * row), 5, _COPPER)
    for place in map(_from_middle, (*SCREWS, (140, 355), (660, 205))):
        sketch.disc(place, 12, (84, 150, 104))
        sketch.disc(place, 8, (20, 40, 34))
    sketch.text((0, 186), "DRAWN EXAMPLE", 13, print_)
    return sketch.finished(0.1)


@cache
def _screw() -> Image.Image:
    sketch = _Sketch(_SCREW_SIZE)
    sketch.disc((0, 0), 29.5, (140, 146, 156))
    for radius in range(26, 0, -1):
        sketch.disc((0, 0), radius, (232 - radius**2 // 12, 235 - radius**2 // 12, 242 - radius**2 // 12))
    for size in ((32, 7), (7, 32)):
        sketch.block((0, 0), size, 2, (66, 70, 80))
    return sketch.finished(0.15)


@cache
def _fuse(kind: str) -> Image.Image:
    colour, amperes = RATINGS[kind]
    sketch = _Sketch(_FUSE_SIZE)
    sketch.block((0, 0), _FUSE_SIZE, 12, tuple(round(level * 0.8) for level in colour))
    sketch.block((0, 0), (60, 112), 8, colour)
    for side in (-1, 1):
        sketch.block((0, 40 * side), (20, 12), 3, (214, 216, 222))
    sketch.text((0, 0), amperes, 34, (60, 44, 10) if kind == "yellow" else (255, 255, 255))
    return sketch.finished(0.18)


@cache
def _label() -> Image.Image:
    sketch, ink = _Sketch(_LABEL_SIZE), (34, 34, 40)
    sketch.block((0, 0), _LABEL_SIZE, 7, (246, 243, 232))
    sketch.text((0, -21), "FUSE BOARD 12 V", 21, ink)
    for x, width in zip(range(-90, 91, 6), np.random.default_rng(0).integers(1, 5, 31).tolist(), strict=True):
        sketch.block((x, 15), (width, 30), 0, ink)
    return sketch.finished(0.06)
