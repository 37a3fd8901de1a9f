"""What measuring a photo gives. All geometry is in the pixels of that photo."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from logicad_perception.image import load_photo
from logicad_perception.observation import Observation
from logicad_rules.sources import Box, Entry, Mark, Reference, Value

Polygon = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class MarkedPhoto:
    """A reference as it is on disk, with all its marks."""

    reference: Reference
    path: Path
    sha256: str
    size: tuple[int, int]
    marks: tuple[Mark, ...]
    bits: int | None = None

    def load(self) -> Image.Image:
        return load_photo(self.path, self.bits)

    @property
    def name(self) -> str:
        return self.reference.photo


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
    readings differ. `readings` has the values of each, the likeliest first. `flaw` says why the photo cannot
    prove a product good, if it cannot.

    `instances` has every part, selections and `foreign` included, in the order of their numbers.
    `zones` has the four corners of each zone
    and cell, clockwise from the top left; a zone that follows a part is left out unless there is exactly one.
    `unsure` has, by part, the outlines that the doubts are about, and `places` where a measure is highest.
    `marked` has the first reference's marks. `unit` is the length of a pixel in the rule file's units.
    """

    values: Mapping[Entry, Value] = field(default_factory=dict)
    doubtful: frozenset[Entry] = frozenset()
    flaw: str | None = None
    instances: Mapping[str, tuple[Instance, ...]] = field(default_factory=dict)
    zones: Mapping[str, Polygon] = field(default_factory=dict)
    unsure: Mapping[str, tuple[Polygon, ...]] = field(default_factory=dict)
    places: Mapping[Entry, tuple[Polygon, ...]] = field(default_factory=dict)
    marked: Mapping[str, tuple[Polygon, ...]] = field(default_factory=dict)
    inspected: tuple[Polygon, ...] = ()
    ignored: tuple[Polygon, ...] = ()
    unit: float = 1
    readings: tuple[Mapping[Entry, Value], ...] = ()
