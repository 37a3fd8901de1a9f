"""What the good photos have in common, before it is written as rules."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from logicad_rules.learning.terms import Formula, Guard


class Heading(NamedTuple):
    """A rule's name and text. Its conditions apply when all of `when` holds.

    A rule for one kind has the name that it would have for all kinds as its `family`. A `declaration` is a
    line that the rule needs beside it.
    """

    name: str
    text: str
    when: tuple[Guard, ...] = ()
    family: str = ""
    declaration: str = ""


class Condition(NamedTuple):
    """One line of a rule. `seen` is its comment, which says what the photos showed."""

    heading: Heading
    formula: Formula
    seen: str


@dataclass
class Findings:
    """`odd` has, for each photo that is unlike the rest, the ways in which it is."""

    conditions: list[Condition] = field(default_factory=list)
    odd: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)

    def add(self, heading: Heading, formula: Formula, seen: str) -> None:
        self.conditions.append(Condition(heading, formula, seen))

    def name_odd(self, reasons: Mapping[str, str]) -> None:
        for name, reason in reasons.items():
            self.odd[name].append(reason)


def spoken(name: str) -> str:
    return name.replace("_", " ")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
