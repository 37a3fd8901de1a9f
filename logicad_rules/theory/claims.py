"""Formulas in the form that provers take them, and which of them bear on each other."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from logicad_rules.theory.evaluate import Range
from logicad_rules.theory.formulas import Entry, Formula, Within, conjuncts, entries_of


@dataclass(frozen=True, eq=False)
class Claim:
    formula: Formula

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return entries_of(self.formula)

    @cached_property
    def split(self) -> tuple[list[tuple[Entry, Range]], list[Formula]]:
        """The ranges that it sets on single entries, and whatever else it says."""
        ranges, rest = [], []
        for conjunct in conjuncts(self.formula):
            if isinstance(conjunct, Within) and isinstance(conjunct.term, Entry):
                ranges.append((conjunct.term, (conjunct.low, conjunct.high)))
            else:
                rest.append(conjunct)
        return ranges, rest


def narrow(known: dict[Entry, Range], claims: Iterable[Claim]) -> bool:
    """Add the claims' ranges to `known`. False if that leaves some entry without a value."""
    for claim in claims:
        for entry, allowed in claim.split[0]:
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
