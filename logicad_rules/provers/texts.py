"""To a solver, a text and whether it matches a pattern are separate entries. These formulas tie them."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from logicad_rules import limits
from logicad_rules.language.declarations import TEXT
from logicad_rules.language.strings import Pattern, decode, encode
from logicad_rules.theory.entries import observed
from logicad_rules.theory.formulas import Entry, Formula, Within, all_of, any_of, equals, implies, walk


class Texts:
    """`samples` are the texts that the formulas name, a few others, and the extremes of each pattern."""

    def __init__(self, entries: Collection[Entry], formulas: Iterable[Formula]) -> None:
        self._patterns: dict[Entry, list[Pattern]] = defaultdict(list)
        for entry in entries:
            if isinstance(entry.sort, Pattern):
                self._patterns[observed(entry)].append(entry.sort)
        self.samples: list[int] = []
        if self._patterns or any(entry.sort is TEXT for entry in entries):
            atoms = (node for each in formulas for node in walk(each) if isinstance(node, Within))
            named = [int(a.low) for a in atoms if isinstance(a.term, Entry) and a.term.sort is TEXT]
            extremes = [text for each in self._patterns.values() for one in each for text in _extremes(one)]
            self.samples = sorted({*named, *map(encode, ("", "a", "b", *extremes))})

    def settled(self) -> Formula:
        """True of every scene: a text that is a sample matches what that does."""
        return all_of(
            implies(equals(t, each), self._is(t, each)) for t in self._patterns for each in self.samples
        )

    def stateable(self) -> dict[Entry, Formula]:
        """For each text with patterns, that it is a sample, so that a fact can state it."""
        return {text: any_of(self._is(text, each) for each in self.samples) for text in self._patterns}

    def _is(self, text: Entry, sample: int) -> Formula:
        written = decode(sample)
        matches = (
            equals(text._replace(sort=each), int(each.accepts(written))) for each in self._patterns[text]
        )
        return all_of([equals(text, sample), *matches])


def _extremes(pattern: Pattern) -> list[str]:
    """RE2's bounds on what the pattern matches, which it mostly does match."""
    import re2

    try:
        ends = pattern.compiled.possiblematchrange(limits.TEXT_CHARACTERS // 2)
    except re2.error:
        return []
    return ["".join(c if c.isprintable() else "a" for c in end.decode(errors="replace")) for end in ends]
