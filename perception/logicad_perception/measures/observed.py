"""What measuring a photo gives. All geometry is in the pixels of that photo."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from logicad_perception.observation import Observation
from logicad_rules.language.declarations import Box
from logicad_rules.theory.formulas import Entry

Polygon = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Instance:
    """One instance of a part, or one region of a bulk part.

    `outline` is its outer edge as x and y, which runs on under the parts that lie on top of it. `area` is in
    the rule file's units.
    """

    outline: Polygon
    box: Box
    center: tuple[float, float]
    kind: str | None = None
    area: float = 0


@dataclass(frozen=True)
class PartsObservation(Observation):
    """The facts, with the values and the geometry of their likeliest reading.

    `values` has each measure that was asked for and is defined: an `int` for a count, a `str` for a kind, a
    `bool` for `mixed`, and otherwise a `float` in the rule file's units. `doubtful` are those on which the
    readings differ. `flaw` says why the photo cannot prove a product good, if it cannot.

    `instances` has every part, selections and `foreign` included. `zones` has the four corners of each zone
    and cell, clockwise from the top left; a zone that follows a part is left out unless there is exactly one.
    `unsure` are the outlines of the instances that the doubts are about.
    """

    values: Mapping[Entry, bool | int | float | str] = field(default_factory=dict)
    doubtful: frozenset[Entry] = frozenset()
    flaw: str | None = None
    instances: Mapping[str, tuple[Instance, ...]] = field(default_factory=dict)
    zones: Mapping[str, Polygon] = field(default_factory=dict)
    unsure: tuple[Polygon, ...] = ()
