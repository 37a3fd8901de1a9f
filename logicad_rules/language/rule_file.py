"""All that a rule file and its includes declare."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from logicad_rules.language.declarations import (
    Box,
    Example,
    Instance,
    ListedPhoto,
    Part,
    Reference,
    Rule,
    Zone,
)
from logicad_rules.language.diagnostics import Source
from logicad_rules.language.vocabulary import NUMBERED, Vocabulary


@dataclass(frozen=True, eq=False)
class RuleFile:
    product: str
    # The file itself, then those that it includes.
    sources: tuple[Source, ...]
    # Of the bytes of all the sources, one after another.
    sha256: str
    vocabulary: Vocabulary
    # The written rules, then those that `closed` and `foreign` imply.
    rules: tuple[Rule, ...]
    properties: tuple[Rule, ...]
    examples: tuple[Example, ...]
    asks: tuple[str, ...]
    focuses: tuple[str, ...]
    # Without the built-in `foreign`.
    parts: Mapping[str, Part]
    zones: Mapping[str, Zone]
    references: tuple[Reference, ...]
    good: tuple[ListedPhoto, ...]
    bad: tuple[ListedPhoto, ...]
    millimetres_per_pixel: float | None
    # How many bits the camera fills in 16-bit files.
    bits: int | None
    inspect: tuple[Box, ...]
    ignore: tuple[Box, ...]
    allow_foreign: bool

    @property
    def path(self) -> Path:
        return self.sources[0].path

    def instance(self, name: str) -> Instance | None:
        """The instance that an argument of a measure is, if it is not a part or a zone."""
        return _numbered(name) if name.rpartition("_")[0] in self.vocabulary.numbered else None

    def part_of(self, name: str) -> str:
        """An instance's part. Any other name stays as it is."""
        instance = self.instance(name)
        return instance.part if instance else name

    def found_through(self, names: Iterable[str | None]) -> Iterator[str]:
        """The detected parts on which these parts, instances, selections and zones depend."""
        for name in map(self.part_of, filter(None, names)):
            if zone := self.zones.get(name):
                yield from self.found_through([zone.follows])
            elif (part := self.parts.get(name)) and part.selection:
                yield from self.found_through([part.selection.of, part.selection.zone])
            else:
                yield name


@lru_cache(10_000)
def _numbered(name: str) -> Instance | None:
    match = NUMBERED.fullmatch(name)
    return Instance(match[1], int(match[2])) if match else None
