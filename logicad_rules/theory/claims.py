"""Formulas in the form that provers take them, and which of them bear on each other."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from logicad_rules.theory.evaluate import Range, simplify
from logicad_rules.theory.formulas import Entry, Formula, Within, conjuncts, entries_of

# The predicates of the solver's own unknowns: which alternative is the case, and the count under one word.
READING = "$reading"
COUNTED = "$counted"


@dataclass(frozen=True, eq=False)
class Claim:
    formula: Formula

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return entries_of(self.formula)

    @cached_property
    def ranges(self) -> list[tuple[Entry, Range]]:
        """The ranges that it sets on single entries."""
        atoms = (each for each in conjuncts(self.formula) if isinstance(each, Within))
        return [(each.term, (each.low, each.high)) for each in atoms if isinstance(each.term, Entry)]

    @cached_property
    def rest(self) -> "Claim | None":
        """Whatever it says besides its `ranges`, simplified by them."""
        formula = simplify(self.formula, dict(self.ranges))
        return None if formula is True else Claim(formula)

    @cached_property
    def choices(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.predicate == READING]

    @cached_property
    def alternatives(self) -> "list[Claim]":
        """What it says for each alternative of its first `or` of facts."""
        choice = self.choices[0]
        return [Claim(simplify(self.formula, {choice: (n, n)})) for n in choice.sort.index.values()]


def narrow(known: dict[Entry, Range], claims: Iterable[Claim]) -> bool:
    """Add the claims' ranges to `known`. False if that leaves some entry without a value."""
    for claim in claims:
        for entry, allowed in claim.ranges:
            earlier = known.get(entry)
            if earlier is not None:
                allowed = max(allowed[0], earlier[0]), min(allowed[1], earlier[1])
                if allowed[0] > allowed[1]:
                    return False
            known[entry] = allowed
    return True


class HasEntries(Protocol):
    @property
    def entries(self) -> Collection[Entry]: ...


C = TypeVar("C", bound=HasEntries, covariant=True)


class Links(Generic[C]):
    """Claims, linked by the entries that they share."""

    def __init__(self, claims: Sequence[C]) -> None:
        self._claims = claims
        self._places: dict[Entry, list[int]] = defaultdict(list)
        for place, claim in enumerate(claims):
            for entry in claim.entries:
                self._places[entry].append(place)

    def reach(self, entries: Iterable[Entry]) -> list[C]:
        """In their given order, the claims that mention the entries, or are linked to ones that do."""
        pending = list(entries)
        seen = set(pending)
        reached: set[int] = set()
        while pending:
            for place in self._places.get(pending.pop(), ()):
                if place not in reached:
                    reached.add(place)
                    new = [entry for entry in self._claims[place].entries if entry not in seen]
                    seen.update(new)
                    pending += new
        return [self._claims[place] for place in sorted(reached)]

    def groups(self) -> list[list[C]]:
        """The claims, in groups that share no entry."""
        groups: list[list[C]] = []
        placed: set[int] = set()
        for claim in self._claims:
            if id(claim) not in placed:
                groups.append(self.reach(claim.entries) or [claim])
                placed.update(map(id, groups[-1]))
        return groups
