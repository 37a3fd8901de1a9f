"""Formulas in the form that provers take them, and which of them bear on each other."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, Never, Protocol, TypeVar

from logicad_rules.theory.evaluate import Range, Ranges, simplify
from logicad_rules.theory.formulas import Entry, Formula, Within, conjuncts, entries_of

# The predicates of the solver's own unknowns: which alternative is the case, and the count under one word.
READING = "$reading"
COUNTED = "$counted"
# Up to here, trying each reading is quicker than a call to Z3.
FEW_READINGS = 64


def is_observable(entry: Entry) -> bool:
    return entry.predicate not in (READING, COUNTED)


@dataclass(frozen=True, eq=False)
class Claim:
    formula: Formula
    # Only for `or` facts with few readings. It holds just if one of them does.
    readings: ClassVar[Sequence["Claim"]] = ()

    def __post_init__(self) -> None:
        # Most claims are one range on one entry, for which there is nothing to work out.
        atom = self.formula
        if isinstance(atom, Within) and isinstance(entry := atom.term, Entry):
            vars(self).update(entries=(entry,), ranges=[(entry, (atom.low, atom.high))], rest=None)

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return entries_of(self.formula)

    @cached_property
    def ranges(self) -> list[tuple[Entry, Range]]:
        """The ranges that it sets on single entries."""
        return [
            (each.term, (each.low, each.high))
            for each in conjuncts(self.formula)
            if isinstance(each, Within) and isinstance(each.term, Entry)
        ]

    @cached_property
    def rest(self) -> "Claim | None":
        """Whatever it says besides its `ranges`, simplified by them."""
        formula = simplify(self.formula, dict(self.ranges))
        return None if formula is True else Claim(formula)


def narrow(known: dict[Entry, Range], claims: Iterable[Claim]) -> bool:
    """Add the claims' ranges to `known`. False if that leaves some entry without a value."""
    for claim in claims:
        for entry, allowed in claim.ranges:
            earlier = known.get(entry)
            if earlier is not None and earlier != allowed:
                allowed = max(allowed[0], earlier[0]), min(allowed[1], earlier[1])
                if allowed[0] > allowed[1]:
                    return False
            known[entry] = allowed
    return True


def assume(
    known: Ranges, rest: Iterable[Claim], claims: Sequence[Claim]
) -> tuple[Ranges, list[Claim]] | None:
    """`known` with the claims' ranges, and what those leave open of all the claims. None if one is false.

    A claim with readings is left whole.
    """
    narrower = dict(known)
    if not narrow(narrower, claims):
        return None
    still_open = []
    for claim in (*rest, *[each.rest for each in claims if each.rest]):
        if claim.readings:
            still_open.append(claim)
            continue
        formula = claim.formula
        if not narrower.keys().isdisjoint(claim.entries):
            formula = simplify(formula, narrower)
        if formula is False:
            return None
        if formula is not True:
            still_open.append(claim if formula is claim.formula else Claim(formula))
    return narrower, still_open


class HasEntries(Protocol):
    @property
    def entries(self) -> Collection[Entry]: ...


C = TypeVar("C", bound=HasEntries, covariant=True)
D = TypeVar("D", bound=HasEntries)


class Links(Generic[C]):
    """The constraint graph, in which claims are linked by the entries that they share."""

    def __init__(self, claims: Sequence[C]) -> None:
        self._claims = claims
        self._places: dict[Entry, list[int]] = {}
        for place, claim in enumerate(claims):
            for entry in claim.entries:
                self._places.setdefault(entry, []).append(place)

    def reach(self, entries: Iterable[Entry]) -> list[C]:
        """In their given order, the claims that mention the entries, or are linked to ones that do."""
        pending = list(entries)
        seen: set[Entry] = set()
        reached: set[int] = set()
        for entry in pending:
            if entry not in seen:
                seen.add(entry)
                for place in self._places.get(entry, ()):
                    if place not in reached:
                        reached.add(place)
                        pending += self._claims[place].entries
        return [self._claims[place] for place in sorted(reached)]


class Forest(Generic[C]):
    """Union-find over claims, for the connected components of these and of any more."""

    def __init__(self, claims: Sequence[C] = ()) -> None:
        self._claims = claims
        # The place of the first claim that mentions each entry.
        self._first: dict[Entry, int] = {}
        # For each claim, its own place or that of an earlier one in its component.
        self._parents: list[int] = []
        _unite(claims, self._first, self._parents)

    def components(self, more: Sequence[D]) -> list[list[C | D]]:
        """Groups of claims that share no entry, in the given order."""
        _unite(more, self._first.copy(), parents := self._parents.copy())
        groups: dict[int, list[C | D]] = {}
        claims: list[C | D] = [*self._claims, *more]
        for place, claim in enumerate(claims):
            parents[place] = root = parents[parents[place]]
            if root == place:
                groups[root] = [claim]
            else:
                groups[root].append(claim)
        return list(groups.values())


def _unite(claims: Sequence[HasEntries], first: dict[Entry, int], parents: list[int]) -> None:
    for place, claim in enumerate(claims, len(parents)):
        parents.append(root := place)
        for entry in claim.entries:
            if (other := first.setdefault(entry, place)) == place:
                continue
            while (parent := parents[other]) != other:
                parents[other], other = parents[parent], parent
            if other < root:
                parents[root], root = other, other
            else:
                parents[other] = root


_EMPTY = Forest[Never]()


def components(claims: Sequence[C]) -> list[list[C]]:
    return _EMPTY.components(claims)
