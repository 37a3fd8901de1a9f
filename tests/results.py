"""Results of drawn observations, which need no model."""

from PIL import Image

from logicad_perception.measures.observed import Instance, PartsObservation
from logicad_rules import loads
from logicad_rules.language.declarations import Box
from logicad_rules.report.inspection import Inspection

GREY = (90, 90, 90)
PHOTO = Image.new("RGB", (1000, 900), GREY)


def corners(left, top, right, bottom):
    return (left, top), (right, top), (right, bottom), (left, bottom)


def box(left, top, right, bottom, kind=None):
    middle = ((left + right) / 2, (top + bottom) / 2)
    return Instance(corners(left, top, right, bottom), Box(left, top, right, bottom), middle, kind)


def square(x, y):
    return box(x, y, x + 100, y + 100)


def inspected(text, facts, *, photo=PHOTO, places=None, values=None, **seen):
    """`seen` are the observation's fields. `places` and `values` go by the names of entries."""
    rules = loads(text)
    entries = {str(entry): entry for entry in rules.measures}
    if places:
        seen["places"] = {entries[name]: outlines for name, outlines in places.items()}
    if values:
        seen["values"] = {entries[name]: value for name, value in values.items()}
        seen["doubtful"] = frozenset(seen["values"])
    return Inspection.of(
        rules,
        rules.check(facts, repair=True),
        input="a.png",
        setup_sha256="5e7a" * 16,
        photo=photo,
        observation=PartsObservation(facts, **seen) if seen else None,
    )
