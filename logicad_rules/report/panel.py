"""The words of an overlay: a panel beside the photo, and a number beside each fault."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from logicad_rules.engine.result import Measurement, Verdict
from logicad_rules.language.declarations import Box
from logicad_rules.language.diagnostics import printable
from logicad_rules.report.inspection import Inspection
from logicad_rules.report.outlines import bounds
from logicad_rules.report.overlay import (
    AMBER,
    DARK,
    GREEN,
    INK,
    RED,
    Colour,
    colour_of,
    outline_on,
    part_colours,
)
from logicad_rules.report.view import Finding
from logicad_rules.report.wording import beside_limit

_DIM, _TRACK = (150, 157, 170), (62, 68, 80)
_VERDICTS = {Verdict.NORMAL: GREEN, Verdict.ANOMALOUS: RED, Verdict.UNKNOWN: AMBER, Verdict.ERROR: _DIM}
_WIDTH, _HEIGHTS, _MARGIN = 500, (420, 2400), 22
_BADGE = 26


class _Row(NamedTuple):
    """A paragraph of the panel, which may have a number or a colour key before it, or a gauge under it."""

    text: str
    colour: Colour = INK
    size: int = 15
    space: int = 2
    number: int | None = None
    key: Colour | None = None
    gauge: Measurement | None = None


def with_panel(picture: Image.Image, result: Inspection) -> Image.Image:
    findings = [each for each in result.findings if each.claims]
    _number_faults(picture, findings)
    panel = _panel(list(_rows(result, findings)), picture.height)
    whole = Image.new("RGB", (picture.width + panel.width, panel.height), DARK)
    whole.paste(picture)
    whole.paste(panel, (picture.width, 0))
    return whole


def _number_faults(picture: Image.Image, findings: Sequence[Finding]) -> None:
    """Each number stands beside its fault, and is left out where it would cover any mark."""
    boxes = {mark: bounds(outline_on(picture, mark)) for finding in findings for mark in finding.marks}
    taken = list(boxes.values())
    for number, finding in enumerate(findings, 1):
        spots = (spot for mark in finding.marks if mark.kind != "allowed" for spot in _beside(boxes[mark]))
        for x, y in spots:
            badge = Box(x, y, x + _BADGE, y + _BADGE)
            fits = 0 <= x <= picture.width - _BADGE and 0 <= y <= picture.height - _BADGE
            if fits and not any(_overlap(badge, other) for other in taken):
                taken.append(badge)
                _badge(ImageDraw.Draw(picture), x, y, number, colour_of(finding))
                break


def _beside(box: Box) -> Iterator[tuple[float, float]]:
    x, y = (box.left + box.right - _BADGE) / 2, (box.top + box.bottom - _BADGE) / 2
    for gap in range(6, 120, 15):
        yield from ((box.right + gap, y), (box.left - gap - _BADGE, y))
        yield from ((x, box.top - gap - _BADGE), (x, box.bottom + gap))


def _overlap(one: Box, other: Box) -> bool:
    return (
        one.left < other.right
        and other.left < one.right
        and one.top < other.bottom
        and other.top < one.bottom
    )


def _badge(pen: ImageDraw.ImageDraw, x: float, y: float, number: int, colour: Colour) -> None:
    pen.ellipse((x, y, x + _BADGE, y + _BADGE), colour, DARK)
    pen.text((x + _BADGE / 2, y + _BADGE / 2), str(number), DARK, _font(16), "mm")


def _rows(result: Inspection, findings: Sequence[Finding]) -> Iterator[_Row]:
    yield _Row(result.verdict.upper(), _VERDICTS[result.verdict], 30, 0)
    yield _Row(f"{result.checked_at:%Y-%m-%d %H:%M:%S %z}, setup {result.setup_sha256[:12]}", _DIM, 13)
    for number, finding in enumerate(findings, 1):
        yield _Row(finding.text, colour_of(finding), 19, 18, number)
        for name, text, _ in finding.rules:
            yield _Row(f"{name}: {text}" if text else name, space=6)
        names = {rule.name for rule in finding.rules}
        for each in result.measurements:
            if not each.ok and each.rule in names:
                yield _Row(beside_limit(each), _DIM, 13, gauge=each)
    if seen := result.observation:
        counted = {entry.arguments[0] for entry in seen.values if entry.predicate in ("count", "count_in")}
        for index, (name, colour) in enumerate(part_colours(seen).items()):
            found = seen.instances[name]
            # A bulk part has regions, whose number means nothing.
            amount = f"{len(found)} found" if name in counted or not found else "found"
            kinds = dict.fromkeys(each.kind for each in found if each.kind)
            yield _Row(", ".join([f"{name}: {amount}", *kinds]), space=2 if index else 22, key=colour)
    kept = {(each.term, each.limit): each for each in result.measurements if each.ok}
    # Ranges come first: they show how near a fault was, which an exact count does not.
    for index, each in enumerate(sorted(kept.values(), key=lambda each: each.low == each.high)):
        yield _Row(beside_limit(each), _DIM, 13, 2 if index else 22, gauge=each)


def _panel(rows: Sequence[_Row], photo_height: int) -> Image.Image:
    """It grows past the photo for faults, but not for limits that are kept."""
    least, most = max(photo_height, _HEIGHTS[0]), _HEIGHTS[1]
    panel = Image.new("RGB", (_WIDTH, most), DARK)
    pen, y = ImageDraw.Draw(panel), _MARGIN
    for index, row in enumerate(rows):
        x = _MARGIN + (_BADGE + 8 if row.number else 20 if row.key else 0)
        lines = _wrapped(row.text, row.size, _WIDTH - _MARGIN - x)
        kept, step = bool(row.gauge and row.gauge.ok), round(row.size * 1.35)
        if y + row.space + step * len(lines) + 60 > (least if kept else most):
            more = f"and {len(rows) - index} more {'within their limits' if kept else 'lines'}"
            pen.text((_MARGIN, y + 4), more, _DIM, _font(13))
            y += 20
            break
        y += row.space
        if row.number:
            _badge(pen, _MARGIN, y - 2, row.number, row.colour)
        if row.key:
            pen.rounded_rectangle((_MARGIN, y + 3, _MARGIN + 12, y + 15), 3, row.key)
        for line in lines:
            pen.text((x, y), line, row.colour, _font(row.size))
            y += step
        if row.gauge:
            y += _gauge(pen, row.gauge, y)
    return panel.crop((0, 0, _WIDTH, max(least, y + _MARGIN)))


def _gauge(pen: ImageDraw.ImageDraw, measurement: Measurement, y: int) -> int:
    """A track with the allowed range in green and the value as a dot. Returns the height that it took."""
    low, high, value = measurement.low, measurement.high, measurement.value
    if low is None or high is None or not 0 < high - low < 1e300:
        return 0
    first, last = min(low - (high - low) / 2, value), max(high + (high - low) / 2, value)
    track = _WIDTH - 2 * _MARGIN - 10
    left, right, dot = (_MARGIN + 5 + track * ((at - first) / (last - first)) for at in (low, high, value))
    pen.rectangle((_MARGIN, y + 5, _WIDTH - _MARGIN, y + 7), _TRACK)
    pen.rectangle((left, y + 4, right, y + 8), GREEN)
    pen.ellipse((dot - 5, y + 1, dot + 5, y + 11), INK if measurement.ok else RED)
    return 16


def _wrapped(text: str, size: int, width: float) -> list[str]:
    lines: list[str] = []
    for word in printable(text)[:600].split():
        if lines and _font(size).getlength(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    # Names are Unicode, and Pillow's own font has little beyond ASCII.
    for name in ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf"):
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size + 1)
