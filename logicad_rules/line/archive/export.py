"""Stored results as a table, and as pictures."""

from collections.abc import Iterable, Iterator

from PIL import ImageDraw

from logicad_perception.image import load_photo
from logicad_perception.jpeg import as_jpeg
from logicad_rules import LogicadError
from logicad_rules.line.archive.history import Stored
from logicad_rules.report.overlay import colour_of
from logicad_rules.report.records import csv_row
from logicad_rules.report.view import Finding

_COLUMNS = ("id", "checked_at", "product", "input", "verdict", "outcome", "label", "summary", "rules_sha256")
_SHOWN_SIDE = 1600


def csv_lines(results: Iterable[Stored]) -> Iterator[str]:
    # Excel takes a file for UTF-8 only by its byte-order mark.
    yield "\ufeff" + csv_row([*_COLUMNS, "rules", "facts"])
    for fields, *_ in results:
        rules = {rule: None for violation in fields["violations"] for rule in violation["rules"]}
        yield csv_row([*map(fields.get, _COLUMNS), " ".join(rules), "; ".join(fields["facts"])])


def overlay_of(result: Stored) -> bytes | None:
    """A JPEG with a box around each finding. None if the photo is gone or cannot be read."""
    if not result.photo:
        return None
    try:
        photo = load_photo(result.photo, result.bits)
    except LogicadError:
        return None
    photo.thumbnail((_SHOWN_SIDE, _SHOWN_SIDE))
    for finding in result.fields.get("findings", ()):
        for box in finding["boxes"]:
            corners = [share * side for share, side in zip(box, 2 * photo.size, strict=True)]
            colour = colour_of(Finding(finding["kind"]))
            ImageDraw.Draw(photo).rectangle(corners, outline=colour, width=max(2, photo.width // 250))
    return as_jpeg(photo)
