"""A photo with its parts, zones and faults outlined. Nothing is written on it, or painted over a fault."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, pairwise
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw

from logicad_rules.language.measures import FOREIGN
from logicad_rules.report.layout import Mark
from logicad_rules.report.outlines import Polygon, bounds
from logicad_rules.report.view import Finding

if TYPE_CHECKING:
    from logicad_perception.measures.observed import PartsObservation

Colour = tuple[int, int, int]

RED, AMBER, GREEN = (255, 69, 58), (255, 184, 28), (52, 199, 110)
INK, DARK = (238, 240, 244), (24, 27, 33)
# None is near red, amber or green, which mean a fault, a doubt and what is allowed.
_PARTS = ((64, 200, 255), (190, 150, 255), (70, 235, 225), (110, 140, 255), (245, 160, 235), (225, 240, 170))

_SIZE = (1000, 900)
# An outline smaller than this would hide what it marks, so it is ringed instead.
_SMALLEST = 24
# Between a fault and the middle of the line around it.
_CLEARANCE = 4
_DASH = 9


def draw_marks(
    photo: Image.Image, observation: "PartsObservation | None", findings: Sequence[Finding]
) -> Image.Image:
    """A copy of the photo, scaled to a size at which the lines read well."""
    scale = min(_SIZE[0] / photo.width, _SIZE[1] / photo.height)
    size = (max(1, round(photo.width * scale)), max(1, round(photo.height * scale)))
    picture = photo.convert("RGB").resize(size, Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(picture, "RGBA")
    if observation:
        _dim_uninspected(picture, observation, scale)
        for zone in observation.zones.values():
            _line(pen, _scaled(zone, scale, scale), (*INK, 130), 1)
        for name, colour in part_colours(observation).items():
            for instance in observation.instances[name]:
                _line(pen, _scaled(instance.outline, scale, scale), colour, 1)
    for finding in findings:
        _draw_allowed(picture, finding.marks)
    for finding in findings:
        for mark in finding.marks:
            if mark.kind == "found":
                _line(pen, outline := outline_on(picture, mark), (*DARK, 160), 5)
                _line(pen, outline, colour_of(finding), 3)
            elif mark.kind == "missing":
                _dashed(pen, outline_on(picture, mark), colour_of(finding))
    return picture


def part_colours(observation: "PartsObservation") -> Mapping[str, Colour]:
    return dict(zip((name for name in observation.instances if name != FOREIGN), cycle(_PARTS), strict=False))


def colour_of(finding: Finding) -> Colour:
    return RED if finding.kind == "fault" else AMBER


def outline_on(picture: Image.Image, mark: Mark) -> Polygon:
    """The line that is drawn for a mark, in the picture's pixels."""
    outline = _scaled(mark.outline, *picture.size)
    left, top, right, bottom = bounds(outline)
    x, y, width, height = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
    if mark.kind != "found" or len(set(outline)) == 2:
        return outline
    if max(width, height) < _SMALLEST:
        angles = (math.tau * step / 24 for step in range(24))
        return tuple((x + _SMALLEST * math.cos(angle), y + _SMALLEST * math.sin(angle)) for angle in angles)
    across, down = 2 * _CLEARANCE / (width or 1), 2 * _CLEARANCE / (height or 1)
    return tuple((each[0] + (each[0] - x) * across, each[1] + (each[1] - y) * down) for each in outline)


def _dim_uninspected(picture: Image.Image, observation: "PartsObservation", scale: float) -> None:
    if observation.inspected or observation.ignored:
        shade = Image.new("L", picture.size, 150 * bool(observation.inspected))
        for areas, level in ((observation.inspected, 0), (observation.ignored, 150)):
            for area in areas:
                ImageDraw.Draw(shade).polygon(_scaled(area, scale, scale), level)
        picture.paste(DARK, mask=shade)
        # On a dark backdrop the shade alone does not show.
        for area in (*observation.inspected, *observation.ignored):
            for dash in _dashes(_scaled(area, scale, scale)):
                ImageDraw.Draw(picture).line(dash, INK)


def _draw_allowed(picture: Image.Image, marks: Sequence[Mark]) -> None:
    """Where a part should be is drawn as if behind the part."""
    if allowed := [mark for mark in marks if mark.kind == "allowed"]:
        layer = Image.new("RGBA", picture.size)
        pen = ImageDraw.Draw(layer)
        for mark in allowed:
            _dashed(pen, outline_on(picture, mark), GREEN)
        for mark in marks:
            if mark.kind == "found":
                pen.polygon(outline_on(picture, mark), (0, 0, 0, 0))
        picture.paste(layer, mask=layer)


def _dashed(pen: ImageDraw.ImageDraw, outline: Polygon, colour: Colour) -> None:
    dashes = list(_dashes(outline))
    for ink, width in (((*DARK, 160), 5), (colour, 3)):
        for dash in dashes:
            pen.line(dash, ink, width)


def _line(pen: ImageDraw.ImageDraw, outline: Polygon, colour: tuple[int, ...], width: int) -> None:
    pen.line(outline + outline[:2], colour, width, "curve")


def _dashes(outline: Polygon) -> Iterator[Polygon]:
    travelled = 0.0
    for (x, y), (next_x, next_y) in pairwise(outline + outline[:1]):
        length = math.hypot(next_x - x, next_y - y)
        start = -(travelled % (2 * _DASH))
        # A limit may lie any distance off the photo.
        while start < min(length, 2 * sum(_SIZE)):
            first, last = max(start, 0), min(start + _DASH, length)
            if first < last:
                yield tuple(
                    (x + (next_x - x) * at / length, y + (next_y - y) * at / length) for at in (first, last)
                )
            start += 2 * _DASH
        travelled += length


def _scaled(outline: Polygon, across: float, down: float) -> Polygon:
    return tuple((x * across, y * down) for x, y in outline)
