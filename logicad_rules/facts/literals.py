"""A member of F, and what one literal says."""

from dataclasses import dataclass
from functools import lru_cache, partial

from logicad_rules.facts.statements import Literal
from logicad_rules.language.declarations import TEXT
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.strings import decode
from logicad_rules.theory.claims import Claim
from logicad_rules.theory.entries import default_of, defined
from logicad_rules.theory.formulas import (
    Entry,
    Formula,
    Within,
    all_of,
    equals,
    negate,
    within,
)
from logicad_rules.theory.printing import show_fact


@dataclass(frozen=True, eq=False)
class Fact(Claim):
    """A member of F: what an explanation keeps or drops as a whole."""

    lines: tuple[str, ...]
    is_default: bool = False


class PlainFacts:
    """What literals say. Of the last so many that are `remembered`, equal ones give the very same fact."""

    def __init__(self, file: RuleFile, remembered: int | None) -> None:
        self.file = file
        self.of = lru_cache(remembered)(partial(plain_fact, file))
        self.default = lru_cache(remembered)(self._default)
        self.about_one_entry = lru_cache(remembered)(self._about_one_entry)

    def _default(self, entry: Entry) -> Fact | None:
        value = default_of(self.file, entry)
        return None if value is None else self.of(Literal(entry, value, value, True, None))

    def _about_one_entry(self, *literals: Literal) -> list[Fact]:
        counts = [each for each in literals if each.words is not None]
        others = [each for each in literals if each.words is None]
        return [*map(self.of, others + (counts and _added_up(counts)))]


def plain_fact(file: RuleFile, literal: Literal) -> Fact:
    return Fact(formula_of(file, literal), (show_literal(literal, literal.entry),))


def formula_of(file: RuleFile, literal: Literal) -> Formula:
    entry = literal.entry
    inside = within(entry, literal.low, literal.high)
    said = [defined(file, entry), inside if literal.positive else negate(inside)]
    if entry.sort is TEXT and literal.positive:
        text = decode(int(literal.low))
        for pattern in file.vocabulary.patterns.get(entry.predicate, ()):
            said.append(equals(entry._replace(sort=pattern), int(pattern.accepts(text))))
    return all_of(said)


def _added_up(counts: list[Literal]) -> list[Literal]:
    """The entry lies between the largest count and their sum."""
    lows, highs = [], []
    for words in dict.fromkeys(count.words for count in counts):
        same = [count for count in counts if count.words == words]
        low, high = max(count.low for count in same), min(count.high for count in same)
        allowed = within(same[0].entry, low, high)
        if not isinstance(allowed, Within):
            # The counts under this word contradict each other, and are left for the prover to name.
            return same
        lows.append(allowed.low)
        highs.append(allowed.high)
    return [Literal(counts[0].entry, max(lows), sum(highs), True, None)]


def show_literal(literal: Literal, entry: Entry) -> str:
    text = show_fact(entry, literal.low, literal.high)
    return text if literal.positive else f"not {text}"
