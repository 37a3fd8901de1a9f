"""The satisfying assignment nearest to some wished values: the fewest entries differ, and those by the least.

In general that is for Z3's optimiser. A call to it takes as long as a hundred verdicts, so a single change
and a few cases are found without it.
"""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import count, islice
from math import floor, log10
from typing import NamedTuple

from logicad_rules.language.numbers import Bound, Number, exact
from logicad_rules.provers.cases import Case, by_value, cases
from logicad_rules.provers.z3.optimiser import Optimiser
from logicad_rules.theory.claims import FEW_READINGS, Claim, is_observable
from logicad_rules.theory.entries import is_amount
from logicad_rules.theory.evaluate import Range, Ranges, range_of, simplify
from logicad_rules.theory.formulas import Entry, Formula, Within, all_of, conjuncts, entries_of, walk
from logicad_rules.theory.rewriting import linearised, renamed

Values = dict[Entry, Number]

# Past these, the optimiser is quicker.
_MOST_SINGLE_CHANGES = 12
_MOST_ENTRIES = 16
_MOST_CASES = 2 * FEW_READINGS
_REMEMBERED_FORMULAS = 64
# A multiple of this reads well enough as it is.
_ROUND = Fraction(1, 1000)


class Option(NamedTuple):
    """Values that the start allows, and the nearest that the formula allows."""

    before: Values
    after: Values

    @property
    def changed(self) -> list[Entry]:
        return [entry for entry, value in self.before.items() if value != self.after[entry]]


def exactly(values: Mapping[Entry, Number]) -> dict[Entry, Range]:
    return {entry: (value, value) for entry, value in values.items()}


def holds(formula: Formula, values: Mapping[Entry, Number]) -> bool:
    return simplify(formula, exactly(values)) is True


def clamp(value: Number, ends: Range) -> Number:
    clamped = min(max(value, ends[0]), ends[1])
    assert not isinstance(clamped, float)
    return clamped


def nearest(
    formula: Formula, known: Ranges, wishes: Mapping[Entry, Number], deadline: float, *, roughly: bool = False
) -> list[Values]:
    """The values of the `Search.options` that start from these wishes."""
    search = Search(formula, known, list(wishes), Case(exactly(wishes), ()), deadline)
    return [option.after for option in search.options(roughly=roughly)]


class _Move(NamedTuple):
    """From any values in some ranges to any in others."""

    # The number of changes, the distance in whole entries, and that in real ones.
    cost: tuple[int, Bound, Bound]
    changed: list[Entry]
    start: Ranges
    end: Ranges


class Search:
    """The formula must be satisfiable within the `known` ranges. The same question has the same answer.

    The `wished` entries should keep values that the `start` allows, which may leave a choice.
    """

    def __init__(
        self, formula: Formula, known: Ranges, wished: Sequence[Entry], start: Case, deadline: float
    ) -> None:
        self._formula, self._wished, self._deadline = linearised(formula), wished, deadline
        self._start = Case(
            {**start.known, **{each: range_of(each, start.known) for each in wished}}, start.rest
        )
        self._ranges = {entry: range_of(entry, known) for entry in (*wished, *entries_of(formula))}

    def options(self, *, roughly: bool = False) -> Iterator[Option]:
        """The nearest first, then other single changes if one is enough. Empty if the solver gives up.

        If `roughly` and the fewest changes are too hard to find, the least distance or any values serve.
        """
        moves = self.single_changes(self._start.known, self._ranges) or self.few_cases()
        if not moves:
            yield from self.optimum(roughly)
        moves.sort(key=lambda move: move.cost)
        taken: list[list[Entry]] = []
        for move in moves:
            if taken and (len(move.changed) != 1 or not taken[0]):
                break
            if move.changed not in taken:
                taken.append(move.changed)
                loose = [each for each, (low, high) in move.end.items() if low < high and not each.sort.whole]
                yield self._rounded(self._closest(move.start, move.end), loose)

    def single_changes(self, start: Ranges, ranges: Ranges) -> list[_Move]:
        """Or no change, if that will do. Only an entry of all the false conjuncts can be the one."""
        wished = set(self._wished)
        for entry, ends in ranges.items():
            low, high = start[entry] if entry in wished else ends
            if low < high:
                return []
        option = self._closest(start, ranges)
        point = exactly(option.after)
        false = [each for each in conjuncts(self._formula) if simplify(each, point) is not True]
        if not false or option.changed:
            return [] if false else [self.move(start, point)]
        shared = wished.intersection(*map(entries_of, false))
        tried = (entry for entry in self._wished if entry in shared and time.monotonic() < self._deadline)
        found = ({entry: best} for entry in tried if (best := self._best(entry, option)) is not None)
        return [self.move(start, point | exactly(each)) for each in islice(found, _MOST_SINGLE_CHANGES)]

    def few_cases(self) -> list[_Move]:
        """Empty unless the start comes down to ranges, and each case to ranges or to a single change."""
        if len(self._ranges) > _MOST_ENTRIES:
            return []
        starts = _few_cases(self._start)
        if any(start.rest for start in starts):
            return []
        ends = _cases_of(self._formula, tuple(self._ranges.items()))
        moves = []
        for end, rest in ends:
            for start, _ in starts:
                found = self.single_changes(start, end) if rest else [self.move(start, end)]
                if not found:
                    return []
                moves += found
        return moves

    def optimum(self, roughly: bool = False) -> list[Option]:
        known, doubts = self._start
        # Where the start leaves a choice, the value before is an unknown of its own.
        twins = {
            entry: entry._replace(arguments=("$seen", *entry.arguments))
            for entry in self._wished
            if known[entry][0] < known[entry][1]
        }
        wishes = {entry: twins.get(entry) or clamp(0, known[entry]) for entry in self._wished}
        before = all_of([linearised(renamed(simplify(each.formula, known), twins)) for each in doubts])
        ranges = {each: self._ranges[each] for each in wishes}
        ranges |= {twin: known[entry] for entry, twin in twins.items()}
        ranges |= {each: range_of(each, known) for each in entries_of(before) if not is_observable(each)}
        optimiser = Optimiser(all_of([before, self._formula]), ranges | self._ranges, wishes)
        if (values := optimiser.solve(self._deadline, roughly=roughly)) is None:
            return []
        option = Option(
            {entry: values[wish] if isinstance(wish, Entry) else wish for entry, wish in wishes.items()},
            {entry: values[entry] for entry in self._ranges},
        )
        loose = [each for each in self._ranges if not (each.sort.whole and optimiser.is_linear)]
        return [self._rounded(option, loose)]

    def move(self, start: Ranges, end: Ranges) -> _Move:
        changed, distances = [], list[Bound]([0, 0])
        for entry in self._wished:
            (low, high), (least, most) = start[entry], end[entry]
            if high < least or most < low:
                changed.append(entry)
                gap = least - high if high < least else low - most
                distances[not entry.sort.whole] += gap if is_amount(entry) else 1
        return _Move((len(changed), distances[0], distances[1]), changed, start, end)

    def _closest(self, start: Ranges, end: Ranges) -> Option:
        """Among values that are as close, those nearest to 0."""
        wishes = {entry: clamp(0, start[entry]) for entry in self._wished}
        after = {entry: clamp(wishes.get(entry, 0), end[entry]) for entry in self._ranges}
        return Option({entry: clamp(after[entry], start[entry]) for entry in wishes}, after)

    def _rounded(self, option: Option, loose: Iterable[Entry]) -> Option:
        """Each of the `loose` entries in turn, as near as the others let it be."""
        for entry in loose:
            if option.after[entry] != option.before.get(entry, 0):
                best = self._best(entry, option)
                option.after[entry] = option.after[entry] if best is None else best
        return option

    def _best(self, entry: Entry, option: Option) -> Number | None:
        """The value nearest to its wish, the others held. It is at or just past an end of some atom."""
        wish, (low, high) = option.before.get(entry, 0), self._ranges[entry]
        needed = simplify(self._formula, exactly(option.after) | {entry: (low, high)})
        atoms = (each for each in walk(needed) if isinstance(each, Within) and each.term == entry)
        ends = {wish, low, high, *(end for atom in atoms for end in (atom.low, atom.high))}

        def allowed(value: Number) -> bool:
            return low <= value <= high and holds(needed, {entry: value})

        found = (
            next(filter(allowed, _past(end, wish, entry.sort.whole)), None)
            for end in ends
            if not isinstance(end, float)
        )
        return min(
            (each for each in found if each is not None), key=lambda v: (abs(v - wish), v), default=None
        )


def _few_cases(start: Case) -> list[Case]:
    """Empty if there are many."""
    steps = count()
    found = list(cases(start, by_value, lambda _: next(steps) < _MOST_CASES))
    return found if next(steps) <= _MOST_CASES else []


@lru_cache(_REMEMBERED_FORMULAS)
def _cases_of(formula: Formula, ranges: tuple[tuple[Entry, Range], ...]) -> list[Case]:
    rest = simplify(formula, known := dict(ranges))
    return _few_cases(Case(known, [] if rest is True else [Claim(rest)]))


def _past(end: Number, wish: Number, whole: bool) -> Iterator[Number]:
    """The end and values on its far side, the roundest first. Two digits of the change are round enough."""
    if whole or end == wish or end % _ROUND == 0:
        yield end
    first = 0 if whole else 1 - floor(log10(clamp(max(end - wish, wish - end) or 1, (_ROUND, 10))))
    for step in [1] if whole else (Fraction(1, 10**digits) for digits in range(first, first + 6)):
        if end >= wish:
            yield exact((end // step + 1) * step)
        if end <= wish:
            yield exact(-(-end // step + 1) * step)
    yield end
