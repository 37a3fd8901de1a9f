"""Case splitting with unit propagation, as in DPLL, on readings, kinds, relations and counts."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import starmap
from typing import NamedTuple

from logicad_rules.language.declarations import TEXT
from logicad_rules.language.numbers import INFINITY
from logicad_rules.theory.claims import Claim, assume
from logicad_rules.theory.evaluate import Range, Ranges
from logicad_rules.theory.formulas import Entry, Within, walk, within

# The branches of a claim: each is some claims that replace it. There are none if it is not to be split.
Split = Callable[[Claim], Sequence[Sequence[Claim]]]


class Case(NamedTuple):
    """Ranges, and what they leave open of the claims. That is simplified by them."""

    known: Ranges
    rest: Sequence[Claim]


def by_reading(claim: Claim) -> list[list[Claim]]:
    return [[each] for each in claim.readings]


def by_value(claim: Claim) -> list[list[Claim]]:
    """By readings, or by the first whole entry that the claim tests: below its range, inside it and above."""
    if claim.readings:
        return by_reading(claim)
    if claim.ranges:
        return [[claim]]
    for atom in walk(claim.formula):
        if isinstance(atom, Within) and isinstance(entry := atom.term, Entry):
            if not entry.sort.whole or entry.sort is TEXT:
                continue
            pieces: list[Range] = [(index, index) for index in entry.sort.index.values()]
            pieces = pieces or [(-INFINITY, atom.low - 1), (atom.low, atom.high), (atom.high + 1, INFINITY)]
            cuts = (within(entry, low, high) for low, high in pieces if low < INFINITY)
            return [[Claim(cut), claim] for cut in cuts if cut]
    return []


def cases(start: Case, split: Split, viable: Callable[[Case], bool] = lambda _: True) -> Iterator[Case]:
    """Depth first, disjoint cases that cover the `start`. One that is not `viable` is pruned."""
    pending: list[Iterator[Case]] = [iter([start])]
    while pending:
        case = next(pending[-1], None)
        if case is None:
            pending.pop()
        elif viable(case):
            for claim in case.rest:
                if branches := split(claim):
                    others = [each for each in case.rest if each is not claim]
                    states = map(partial(assume, case.known, others), branches)
                    pending.append(starmap(Case, filter(None, states)))
                    break
            else:
                yield case
