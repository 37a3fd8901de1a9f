"""A photo with its parts and zones drawn on it, beside a panel of each value and its limit."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import cycle, groupby
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from logicad_perception.measures.observed import Instance, PartsObservation, Polygon
from logicad_rules import Measurement, Result, Verdict
from logicad_rules.language.declarations import Box
from logicad_rules.language.diagnostics import printable
from logicad_rules.language.measures import FOREIGN
from logicad_rules.report.wording import beside_limit
from logicad_rules.theory.formulas import Entry

Colour = tuple[int, int, int]

_RED, _AMBER, _GREEN = (255, 69, 58), (255, 184, 28), (52, 199, 110)
_INK, _DIM, _TRACK, _PANEL = (238, 240, 244), (150, 157, 170), (62, 68, 80), (24, 27, 33)
_VERDICTS = {Verdict.NORMAL: _GREEN, Verdict.ANOMALOUS: _RED, Verdict.UNKNOWN: _AMBER, Verdict.ERROR: _DIM}
# None is near red or amber, which mean a fault and a doubt.
_PARTS = ((64, 200, 255), (150, 240, 130), (190, 150, 255), (70, 235, 205), (110, 140, 255), (225, 240, 170))

_PHOTO_SIZE = (1000, 900)
_PANEL_WIDTH, _PANEL_HEIGHTS, _MARGIN = 500, (420, 2400), 22
# The axis along which each measure is a place, and that place on a box.
_PLACES: Mapping[str, tuple[int, Callable[[Sequence[Instance]], float]]] = {
    "left_edge": (0, lambda found: min(each.box.left for each in found)),
    "right_edge": (0, lambda found: max(each.box.right for each in found)),
    "top_edge": (1, lambda found: min(each.box.top for each in found)),
    "bottom_edge": (1, lambda found: max(each.box.bottom for each in found)),
    "center_x": (0, lambda found: found[0].center[0]),
    "center_y": (1, lambda found: found[0].center[1]),
}


def draw_overlay(photo: Image.Image, measured: PartsObservation | None, result: Result) -> Image.Image:
    """The photo, scaled to a size at which the text reads well, with the panel on its right."""
    measured = measured or PartsObservation("", {})
    scale = min(_PHOTO_SIZE[0] / photo.width, _PHOTO_SIZE[1] / photo.height)
    size = (max(1, round(photo.width * scale)), max(1, round(photo.height * scale)))
    picture = photo.convert("RGB").resize(size, Image.Resampling.BICUBIC)
    colours = dict(zip(measured.instances, cycle(_PARTS), strict=False)) | {FOREIGN: _AMBER}
    _Markup(picture, scale, measured).draw(result, colours)
    panel = _panel(measured, result, colours, picture.height)
    whole = Image.new("RGB", (picture.width + panel.width, panel.height), _PANEL)
    whole.paste(picture)
    whole.paste(panel, (picture.width, 0))
    return whole


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    # Names are Unicode, and Pillow's own font has little beyond ASCII.
    for name in ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf"):
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size + 1)


def _beside_limit(measurement: Measurement) -> str:
    return beside_limit(measurement.value, measurement.limit)


def _caption(measurement: Measurement) -> str:
    """Short, as the outline under it shows which part is meant."""
    if not _is_plain(measurement):
        return measurement.rule
    entry, *others = measurement.entries
    name = " ".join([*entry.arguments[:1], entry.predicate.removesuffix("_in")])
    return f"{'relative ' * bool(others)}{name.replace('_', ' ')}: {_beside_limit(measurement)}"


def _is_plain(measurement: Measurement) -> bool:
    """Whether it is of one measure, or of how far one place or angle lies from another."""
    first, *others = measurement.entries
    is_difference = first.predicate in (*_PLACES, "angle") and len(others) == 1
    return measurement.term == (f"{first} - {others[0]}" if is_difference else str(first))


def _missed(result: Result, rules: Collection[str]) -> list[Measurement]:
    return [each for each in result.measurements if not each.ok and each.rule in rules]


class _Markup:
    """What is drawn on the photo itself."""

    def __init__(self, picture: Image.Image, scale: float, measured: PartsObservation) -> None:
        self._pen = ImageDraw.Draw(picture, "RGBA")
        self._size = picture.size
        self._scale = scale
        self._measured = measured
        self._taken: list[Box] = []

    def draw(self, result: Result, colours: Mapping[str, Colour]) -> None:
        for corners in self._measured.zones.values():
            self._outline(corners, (*_INK, 130), 1)
        for name, found in self._measured.instances.items():
            for instance in found:
                self._outline(instance.outline, (*colours[name], 255), 2)
        if result.verdict is Verdict.UNKNOWN:
            self._highlight(self._measured.unsure, _AMBER)
        missed = _missed(result, {rule for each in result.violations for rule in each.rules})
        # A measure that misses its limit points at the fault more closely than all the facts together do.
        offending = [each.entries[0] for each in missed] + [
            entry for each in result.violations if not _missed(result, each.rules) for entry in each.entries
        ]
        self._highlight([outline for entry in offending for outline in self._subjects(entry)], _RED)
        for measurement in missed:
            self._allowed_band(measurement)
        for caption, entry in dict.fromkeys((_caption(each), each.entries[0]) for each in missed):
            self._tag(caption, entry)
        for entry in dict.fromkeys(offending):
            if entry.predicate == "kind" and entry in self._measured.values:
                self._tag(f"{entry} is {self._measured.values[entry]}", entry)

    def _subjects(self, entry: Entry) -> list[Polygon]:
        """The outlines that a measure is about: its zone first, and then only the instances inside that."""
        measured = self._measured
        zones = [measured.zones[name] for name in entry.arguments if name in measured.zones]
        found = [each for name in entry.arguments for each in measured.instances.get(name, ())]
        return zones + [each.outline for each in found if all(_holds(zone, each) for zone in zones)]

    def _highlight(self, outlines: Sequence[Polygon], colour: Colour) -> None:
        for outline in dict.fromkeys(outlines):
            self._outline(outline, (*_PANEL, 160), 6, (*colour, 30))
            self._outline(outline, (*colour, 255), 3)
            box = self._bounds(outline)
            if outline not in self._measured.zones.values() and box.bottom - box.top < self._size[1] / 3:
                self._taken.append(box)

    def _outline(
        self, outline: Polygon, colour: tuple[int, ...], width: int, fill: tuple[int, ...] | None = None
    ) -> None:
        points = [(x * self._scale, y * self._scale) for x, y in outline]
        if fill and len(points) > 2:
            self._pen.polygon(points, fill)
        self._pen.line(points + points[:2], colour, width, "curve")

    def _allowed_band(self, measurement: Measurement) -> None:
        """Where an edge or a centre should lie, if the limit is on it or on its distance from another."""
        entry, low, high = measurement.entries[0], measurement.low, measurement.high
        if not (_is_plain(measurement) and entry.predicate in _PLACES) or low is None or high is None:
            return
        found, value = self._measured.instances.get(entry.arguments[0]), self._measured.values.get(entry)
        if not (found and value and isinstance(value, float)):
            return
        axis, place_of = _PLACES[entry.predicate]
        place = place_of(found)
        # The same place is known in pixels and in the rule file's units, which gives their ratio.
        first, last = (place + (end - measurement.value) * place / value for end in (low, high))
        across = [point[1 - axis] for each in found for point in each.outline]
        start, stop = min(across) - 14 / self._scale, max(across) + 14 / self._scale
        order = -1 if axis else 1
        band = np.array([(first, start), (last, start), (last, stop), (first, stop)])[:, ::order].tolist()
        line = np.array([(place, start), (place, stop)])[:, ::order].tolist()
        self._outline(band, (*_GREEN, 255), 1, (*_GREEN, 90))
        self._outline(line, (*_RED, 255), 2)
        self._taken.append(self._bounds(band + line))

    def _bounds(self, outline: Polygon) -> Box:
        points = np.array(outline) * self._scale
        return Box(*points.min(0).tolist(), *points.max(0).tolist())

    def _tag(self, text: str, entry: Entry) -> None:
        """Above what it is about, or as near to there as leaves that and all earlier marks in view."""
        subjects = self._subjects(entry)
        if not subjects or not subjects[0]:
            return
        left, top, right, bottom = self._bounds(subjects[0])
        lines = _wrapped(text, 14, self._size[0] - 16)
        width, height = max(_font(14).getlength(line) for line in lines) + 12, 18 * len(lines) + 6
        x = max(0, min((left + right - width) / 2, self._size[0] - width))
        is_zone = entry.arguments[-1] in self._measured.zones
        first = top + 6 if is_zone else top - height - 8
        highest, lowest = (max(0, top), min(self._size[1], bottom)) if is_zone else (0, self._size[1])
        for y in (first + away * side for away in range(0, self._size[1], 4) for side in (1, -1)):
            tag = Box(x, y, x + width, y + height)
            if highest <= y <= lowest - height and not any(_overlap(tag, other) for other in self._taken):
                self._taken.append(tag)
                self._pen.rounded_rectangle(tag, 4, (190, 30, 24, 235))
                for row, line in enumerate(lines):
                    self._pen.text((x + 6, y + 3 + 18 * row), line, "white", _font(14))
                return


def _holds(zone: Polygon, instance: Instance) -> bool:
    return cv2.pointPolygonTest(np.array(zone, np.float32), instance.center, False) >= 0


def _overlap(one: Box, other: Box) -> bool:
    return (
        one.left < other.right
        and other.left < one.right
        and one.top < other.bottom
        and other.top < one.bottom
    )


def _wrapped(text: str, size: int, width: float) -> list[str]:
    lines: list[str] = []
    for word in printable(text)[:600].split():
        if lines and _font(size).getlength(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


class _Row(NamedTuple):
    """A paragraph of the panel, which may have a colour key before it or a gauge under it."""

    text: str
    colour: Colour = _INK
    size: int = 15
    space: int = 2
    key: Colour | None = None
    gauge: Measurement | None = None


def _rows(measured: PartsObservation, result: Result, colours: Mapping[str, Colour]) -> Iterator[_Row]:
    yield _Row(result.verdict.upper(), _VERDICTS[result.verdict], 30, 0)
    if result.reason:
        yield _Row(result.reason, _AMBER, space=8)
    for rules, violations in groupby(result.violations, lambda each: each.rules):
        yield _Row(", ".join(rules), _RED, 18, 16)
        missed = _missed(result, rules)
        for each in missed:
            yield _Row(f"{each.term} is {_beside_limit(each)}", gauge=each)
        if not missed:
            yield from (_Row(" and ".join(violation.facts)) for violation in violations)
    space = 22
    counted = {entry.arguments[0] for entry in measured.values if entry.predicate in ("count", "count_in")}
    for name, found in measured.instances.items():
        if found or name != FOREIGN:
            kinds = ", ".join(dict.fromkeys(each.kind for each in found if each.kind))
            # A bulk part has regions, whose number means nothing.
            number = f"{len(found)} found" if name in counted or not found else "found"
            yield _Row(f"{name}: {number}{kinds and f', {kinds}'}", space=space, key=colours[name])
            space = 2
    space = 22
    kept = {(each.term, each.limit): each for each in result.measurements if each.ok}
    # Ranges come first: they show how near a fault was, which an exact count does not.
    for each in sorted(kept.values(), key=lambda each: each.low == each.high):
        yield _Row(f"{each.term} is {_beside_limit(each)}", _DIM, 13, space, gauge=each)
        space = 2


def _panel(
    measured: PartsObservation, result: Result, colours: Mapping[str, Colour], photo_height: int
) -> Image.Image:
    """It grows past the photo for faults, but not for limits that are kept."""
    least, most = max(photo_height, _PANEL_HEIGHTS[0]), _PANEL_HEIGHTS[1]
    panel = Image.new("RGB", (_PANEL_WIDTH, most), _PANEL)
    pen, y = ImageDraw.Draw(panel), _MARGIN
    rows = list(_rows(measured, result, colours))
    for index, row in enumerate(rows):
        lines = _wrapped(row.text, row.size, _PANEL_WIDTH - 2 * _MARGIN)
        kept, step = bool(row.gauge and row.gauge.ok), round(row.size * 1.35)
        if y + row.space + step * len(lines) + 60 > (least if kept else most):
            more = f"and {len(rows) - index} more {'within their limits' if kept else 'lines'}"
            pen.text((_MARGIN, y + 4), more, _DIM, _font(13))
            y += 20
            break
        y += row.space
        if row.key:
            pen.rounded_rectangle((_MARGIN, y + 3, _MARGIN + 12, y + 15), 3, row.key)
        for line in lines:
            pen.text((_MARGIN + 20 * bool(row.key), y), line, row.colour, _font(row.size))
            y += step
        if row.gauge:
            y += _gauge(pen, row.gauge, y)
    return panel.crop((0, 0, _PANEL_WIDTH, max(least, y + _MARGIN)))


def _gauge(pen: ImageDraw.ImageDraw, measurement: Measurement, y: int) -> int:
    """A track with the allowed range in green and the value as a dot. Returns the height that it took."""
    low, high, value = measurement.low, measurement.high, measurement.value
    if low is None or high is None or not 0 < high - low < 1e300:
        return 0
    first, last = min(low - (high - low) / 2, value), max(high + (high - low) / 2, value)
    left, right, dot = np.interp([low, high, value], [first, last], [_MARGIN + 5, _PANEL_WIDTH - _MARGIN - 5])
    pen.rectangle((_MARGIN, y + 5, _PANEL_WIDTH - _MARGIN, y + 7), _TRACK)
    pen.rectangle((left, y + 4, right, y + 8), _GREEN)
    pen.ellipse((dot - 5, y + 1, dot + 5, y + 11), _INK if measurement.ok else _RED)
    return 16
