"""Boundary values for each entry: those on the rules' limits, just past them, and some in between."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import ceil, floor

from logicad_rules.language.declarations import TEXT
from logicad_rules.language.numbers import Number, exact
from logicad_rules.theory.formulas import Entry, Formula, Within, entries_of, equals, walk

_MOST_BETWEEN = 100
_FINEST_STEP = Fraction(1, 10**6)


class Boundaries:
    def __init__(
        self, formulas: Iterable[Formula], origin: Mapping[Entry, Number], texts: Sequence[Number]
    ) -> None:
        own: dict[Entry, set[Number]] = defaultdict(set)
        shared: dict[Entry, set[Number]] = defaultdict(set)
        # A limit on several entries together is met by no value of one, so its values are formulas.
        self.edges: list[Formula] = []
        nodes = dict.fromkeys(node for each in formulas for node in walk(each) if isinstance(node, Within))
        for atom in nodes:
            ends = [end for end in (atom.low, atom.high) if not isinstance(end, float)]
            if isinstance(atom.term, Entry):
                own[atom.term].update(ends)
                continue
            inside = (exact(ends[0] + Fraction(n, 8) * (ends[-1] - ends[0])) for n in range(8 * bool(ends)))
            self.edges += (equals(atom.term, value) for value in dict.fromkeys((*ends, *inside)))
            for entry in entries_of(atom):
                shared[entry].update(ends)
        self.values = {
            entry: texts if entry.sort is TEXT else _values(entry, start, own[entry] or shared[entry])
            for entry, start in origin.items()
        }


def _values(entry: Entry, start: Number, limits: set[Number]) -> list[Number]:
    """Nearest to the `start` first. Those at a limit are repeated until they make up half."""
    sort = entry.sort
    if sort.constants:
        return sorted(sort.index.values(), key=lambda index: index != start)
    marks: set[Number] = {floor(limit) for limit in limits} if sort.whole else limits
    step = 1 if sort.whole else _step(marks)
    near = {start, *(exact(mark + side * step) for mark in marks for side in (-1, 0, 1))}
    low, high = min(marks or near), max(marks or near)
    margin = max(Fraction(high - low, 4), (2 if sort.whole else 100) * step)
    first, last = floor((low - margin) / step), ceil((high + margin) / step)
    between = [exact(n * step) for n in range(first, last + 1, ceil((last - first) / _MOST_BETWEEN))]
    values = [*between, *[*near] * ceil(len(between) / len(near))]
    return sorted(filter(sort.admits, values), key=lambda value: (max(value - start, start - value), value))


def _step(limits: set[Number]) -> Fraction:
    """One decimal finer than the limits are written."""
    step = Fraction(1)
    while step > _FINEST_STEP and any(limit % step for limit in limits):
        step /= 10
    return step / 10
