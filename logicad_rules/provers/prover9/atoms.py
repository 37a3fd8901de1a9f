"""What Prover9 must be told about values, as it has no arithmetic: not even that 2 is not 3.

Every atom is ground. The values that an entry is compared with cut its sort into intervals, and axioms say
exactly how those relate. A comparison of several entries is a symbol of its own, with lemmas that give its
truth in each combination of intervals that settles it.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import prod
from typing import NamedTuple

from logicad_rules.language.declarations import TRUTH
from logicad_rules.language.numbers import INFINITY, Bound, Number
from logicad_rules.language.strings import Pattern
from logicad_rules.provers.prover9.symbols import Symbols
from logicad_rules.theory.entries import is_amount
from logicad_rules.theory.evaluate import Range, Ranges, range_of, simplify
from logicad_rules.theory.formulas import Entry, Formula, entries_of
from logicad_rules.theory.printing import show_value

# Up to here, values exclude each other pair by pair, which is plainer to read than an order.
MOST_PAIRED = 24
_MOST_LEMMAS = 1_000


class _Interval(NamedTuple):
    conditions: tuple[str, ...]
    # It includes the ends, which an interval of reals itself does not.
    hull: Range
    sample: Bound


class Lemmas(NamedTuple):
    valid: list[str]
    # They settle the other combinations at one point each, so a model of both lists is a real one.
    # None if there are too many combinations.
    sampled: list[str] | None


class Atoms:
    def __init__(self, symbols: Symbols) -> None:
        self.conditions: dict[Formula, str] = {}
        self._symbols = symbols
        self._cuts: dict[Entry, set[Number]] = defaultdict(set)
        self._ordered: set[Entry] = set()

    def within(self, entry: Entry, low: Bound, high: Bound) -> list[str]:
        """The literals that together say it."""
        if entry.sort is TRUTH:
            return [self._atom(entry) if low else f"-{self._atom(entry)}"]
        if low == high:
            return [self._compare(entry, "", low)]
        ends = (("_at_least", low, entry.sort.low), ("_at_most", high, entry.sort.high))
        return [self._compare(entry, relation, end) for relation, end, outermost in ends if end != outermost]

    def condition(self, formula: Formula) -> str:
        if formula not in self.conditions:
            self.conditions[formula] = self._symbols.of(f"condition_{len(self.conditions) + 1}", "condition")
        return self.conditions[formula]

    def lemmas(self, known: Ranges) -> Lemmas:
        """Call it once every formula is written. Intervals outside the `known` ranges get none."""
        for formula in self.conditions:
            numeric = [
                entry for entry in entries_of(formula) if not entry.sort.constants and entry.sort is not TRUTH
            ]
            # Compared entries are often equal, so each one's cuts are good samples for the others.
            shared = {cut for entry in numeric for cut in self._cuts[entry]}
            for entry in numeric if len(shared) <= MOST_PAIRED else ():
                low, high = range_of(entry, known)
                self._cuts[entry].update(
                    cut for cut in shared if low <= cut <= high and entry.sort.admits(cut)
                )
        valid: list[str] = []
        sampled: list[str] | None = []
        for formula, symbol in self.conditions.items():
            entries = entries_of(formula)
            intervals = [self._intervals(entry, range_of(entry, known)) for entry in entries]
            if prod(map(len, intervals)) > _MOST_LEMMAS:
                intervals = [[self._as_interval(entry, range_of(entry, known))] for entry in entries]
                sampled = None
            for combination in product(*intervals):
                places = list(zip(entries, combination, strict=True))
                premise = " & ".join(each for interval in combination for each in interval.conditions) or "$T"
                truth = simplify(formula, {entry: interval.hull for entry, interval in places})
                if isinstance(truth, bool):
                    valid.append(f"{premise} -> {'' if truth else '-'}{symbol}")
                elif sampled is not None:
                    truth = simplify(formula, {entry: (interval.sample,) * 2 for entry, interval in places})
                    sampled.append(f"{premise} -> {'' if truth else '-'}{symbol}")
        return Lemmas(valid, sampled)

    def axioms(self) -> Iterator[tuple[Entry, list[str]]]:
        """Σ_fa: each entry has exactly one value. Call it last."""
        for entry in list(self._cuts):
            sort = entry.sort
            if 0 < len(sort.constants) <= MOST_PAIRED:
                self._cuts[entry].update(range(len(sort.constants)))
            cuts = sorted(self._cuts[entry])
            if entry in self._ordered or len(cuts) > MOST_PAIRED:
                yield entry, list(self._order(entry, cuts))
                continue
            values = [self._compare(entry, "", cut) for cut in cuts]
            some = [" | ".join(values)] if 0 < len(cuts) == len(sort.constants) else []
            yield entry, [*some, *(f"-({a} & {b})" for a, b in combinations(values, 2))]

    def _order(self, entry: Entry, cuts: list[Number]) -> Iterator[str]:
        least = {cut: self._compare(entry, "_at_least", cut) for cut in cuts}
        most = {cut: self._compare(entry, "_at_most", cut) for cut in cuts}
        for cut in cuts:
            yield f"{self._compare(entry, '', cut)} <-> {least[cut]} & {most[cut]}"
            yield least[cut] if cut == entry.sort.low else f"{least[cut]} | {most[cut]}"
            if cut == entry.sort.high:
                yield most[cut]
        for lower, upper in pairwise(cuts):
            adjacent = entry.sort.whole and upper == lower + 1
            yield f"{most[lower]} {'<->' if adjacent else '->'} -{least[upper]}"

    def _intervals(self, entry: Entry, known: Range) -> list[_Interval]:
        low, high = known
        if entry.sort.high < INFINITY or low == high:
            values = [low] if low == high else range(int(low), int(high) + 1)
            return [self._as_interval(entry, (value, value)) for value in values]
        if entry.sort.low > -INFINITY:
            self._cuts[entry].add(0)
        cuts = sorted(cut for cut in self._cuts[entry] if low <= cut <= high)
        intervals = [self._as_interval(entry, (cut, cut)) for cut in cuts]
        step = entry.sort.whole
        ends: list[Bound] = [
            *([low] if low == -INFINITY else []),
            *cuts,
            *([high] if high == INFINITY else []),
        ]
        for lower, upper in pairwise(ends):
            if lower + step <= upper - step:
                sides = (("_at_most", lower), ("_at_least", upper))
                beyond = tuple(
                    f"-{self._compare(entry, *side)}" for side in sides if not isinstance(side[1], float)
                )
                intervals.append(
                    _Interval(beyond, (lower + step, upper - step), _inside(lower, upper, whole=step))
                )
        return intervals

    def _as_interval(self, entry: Entry, values: Range) -> _Interval:
        unbounded = values == (entry.sort.low, entry.sort.high)
        return _Interval(() if unbounded else tuple(self.within(entry, *values)), values, values[0])

    def _compare(self, entry: Entry, relation: str, value: Bound) -> str:
        assert not isinstance(value, float)
        self._cuts[entry].add(value)
        if relation:
            self._ordered.add(entry)
        if is_amount(entry):
            return self._atom(entry, relation, self._symbols.number(value))
        return self._atom(entry, relation, self._symbols.of(show_value(entry, value)))

    def _atom(self, entry: Entry, relation: str = "", *value: str) -> str:
        arguments = ", ".join([*map(self._symbols.of, entry.arguments), *value])
        role = f"{entry.predicate}/{len(entry.arguments)}"
        if isinstance(entry.sort, Pattern):
            relation, role = f"_pattern{relation}", f"{role} {entry.sort.name}"
        name = self._symbols.of(entry.predicate + relation, role)
        return f"{name}({arguments})" if arguments else name


def _inside(lower: Bound, upper: Bound, *, whole: bool) -> Bound:
    if isinstance(lower, float):
        return 0 if isinstance(upper, float) else upper - 1
    return lower + 1 if whole or isinstance(upper, float) else Fraction(lower + upper) / 2
