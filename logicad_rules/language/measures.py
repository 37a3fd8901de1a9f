"""The built-in predicates of measured parts: what each takes, and when it is defined."""

from enum import Enum, auto
from typing import NamedTuple

from logicad_rules.language.declarations import NUMBER, REAL, SIZE, TRUTH, Sort

FOREIGN = "foreign"
# How far the unmarked scenery has moved since the first reference.
SHIFTS = ("shift_x", "shift_y")


class Defined(Enum):
    """What must hold of each part among a measure's arguments."""

    ALWAYS = auto()
    IF_PRESENT = auto()
    IF_SINGLE = auto()
    IF_SEVERAL = auto()
    IF_UNMIXED = auto()


class Measure(NamedTuple):
    # Each is "part", "zone" or "part or zone".
    arguments: tuple[str, ...]
    # None stands for the part's own sort of kinds.
    value: Sort | None
    defined: Defined
    # Whether it tells instances apart, which a bulk part does not have.
    needs_instances: bool = False


_OF_ALL = Measure(("part",), REAL, Defined.IF_PRESENT)
_OF_ONE = Measure(("part",), REAL, Defined.IF_SINGLE, needs_instances=True)
_COLOUR = Measure(("part or zone",), REAL, Defined.IF_PRESENT)

MEASURES = {
    "count": Measure(("part",), NUMBER, Defined.ALWAYS, needs_instances=True),
    "count_in": Measure(("part", "zone"), NUMBER, Defined.ALWAYS, needs_instances=True),
    "area": Measure(("part",), SIZE, Defined.ALWAYS),
    "area_in": Measure(("part", "zone"), SIZE, Defined.ALWAYS),
    "left_edge": _OF_ALL,
    "right_edge": _OF_ALL,
    "top_edge": _OF_ALL,
    "bottom_edge": _OF_ALL,
    "kind": Measure(("part",), None, Defined.IF_UNMIXED),
    # A relation: the instances are of different kinds, which leaves `kind` undefined.
    "mixed": Measure(("part",), TRUTH, Defined.IF_SEVERAL),
    "center_x": _OF_ONE,
    "center_y": _OF_ONE,
    "width": _OF_ONE._replace(value=SIZE),
    "height": _OF_ONE._replace(value=SIZE),
    "length": _OF_ONE._replace(value=SIZE),
    "breadth": _OF_ONE._replace(value=SIZE),
    "thinnest": _OF_ONE._replace(value=SIZE),
    "thickest": _OF_ONE._replace(value=SIZE),
    "angle": _OF_ONE,
    "gap": Measure(("part", "part"), SIZE, Defined.IF_PRESENT),
    # Where along the second part the first one meets it.
    "contact": Measure(("part", "part"), REAL, Defined.IF_PRESENT),
    "brightness": _COLOUR,
    "saturation": _COLOUR,
    "hue": _COLOUR,
    **dict.fromkeys(SHIFTS, Measure((), REAL, Defined.ALWAYS)),
}

# What `where` can ask of one instance: the measures of a single part that give a real number.
INSTANCE_MEASURES = tuple(
    name
    for name, measure in MEASURES.items()
    if len(measure.arguments) == 1 and measure.value in (REAL, SIZE)
)
