"""What the good photos have in common, before it is written as rules."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class Heading(NamedTuple):
    """A rule's name and text. Its conditions apply when all of `when` holds."""

    name: str
    text: str
    when: tuple[str, ...] = ()


class NewPart(NamedTuple):
    """A selection that a formula needs: `part NAME = SELECTION`."""

    name: str
    selection: str


class Condition(NamedTuple):
    """`seen` is what the photos showed, and `about` are the measures that the formula limits.

    A formula that needs a new `part` says that there is none of it.
    """

    heading: Heading
    formula: str
    seen: str
    about: frozenset[str]
    part: NewPart | None = None


@dataclass
class Findings:
    """`odd` has, for each photo that is unlike the rest, the ways in which it is."""

    conditions: list[Condition] = field(default_factory=list)
    odd: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)

    def add(
        self, heading: Heading, formula: str, seen: str, about: Iterable[str], part: NewPart | None = None
    ) -> None:
        self.conditions.append(Condition(heading, formula, seen, frozenset(about), part))


def spoken(name: str) -> str:
    return name.replace("_", " ")
