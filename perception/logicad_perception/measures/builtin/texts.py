"""The code and the print on a part or in a zone. The readers are imported only once a rule asks."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from logicad_rules.errors import needing
from logicad_rules.language.declarations import TEXT
from logicad_rules.language.measures import Defined, Words, measure

if TYPE_CHECKING:
    from logicad_perception.measures.detections import Detection
    from logicad_perception.measures.reading import Reading
    from logicad_perception.measures.zones import PlacedZone

_text = partial(measure, "part or zone", value=TEXT, defined=Defined.IF_SINGLE)


@_text(words=Words("the code on {0}"))
def code(reading: Reading, subject: Detection | PlacedZone) -> str | None:
    with needing("reading codes", "codes"):
        from logicad_perception.codes.barcodes import read_code
        from logicad_perception.codes.cutout import Cutout
    cutout = Cutout.of(reading, subject)
    return read_code(cutout) if cutout else None


@_text(words=Words("the print on {0}"))
def printed(reading: Reading, subject: Detection | PlacedZone) -> str | None:
    """Upright as on the first reference, so that a label that is upside down does not pass."""
    return _print(reading, subject, turned=False)


@_text(words=Words("the print on {0}, in any direction"))
def printed_turned(reading: Reading, subject: Detection | PlacedZone) -> str | None:
    return _print(reading, subject, turned=True)


def _print(reading: Reading, subject: Detection | PlacedZone, *, turned: bool) -> str | None:
    with needing("reading print", "codes"):
        from logicad_perception.codes.cutout import Cutout
        from logicad_perception.codes.ocr import read_print
    cutout = Cutout.of(reading, subject)
    return read_print(cutout, turned=turned) if cutout else None
