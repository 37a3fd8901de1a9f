"""The satisfying assignment nearest to some wished values: the fewest entries differ, and those by the least.

In general that is MaxSMT, for Z3's optimiser. A call to it takes as long as a hundred verdicts, so a single
change and a few cases are found without it.
"""

import time
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import count, islice
from math import floor, log10, prod

from logicad_rules.language.declarations import TRUTH
from logicad_rules.language.numbers import Bound, Number, exact
from logicad_rules.provers.cases import Case, by_value, cases
from logicad_rules.provers.rewriting import linearised
from logicad_rules.provers.z3.counting import CountingSmt
from logicad_rules.theory.claims import READING, Claim
from logicad_rules.theory.entries import is_amount
from logicad_rules.theory.evaluate import Range, Ranges, range_of, simplify
from logicad_rules.theory.formulas import Entry, Formula, Within, conjuncts, entries_of, walk

Values = dict[Entry, Number]
# The wish for an entry is a number, or the value of another entry.
Wishes = Mapping[Entry, Number | Entry]

# Past these, the optimiser is quicker.
_MOST_SINGLE_CHANGES = 12
_MOST_ENTRIES = 16
_MOST_CASES = 60
# Z3's own count of its work, about a second's worth. With more entries, a step takes longer.
_OPTIMISER_STEPS = 3_000_000
_MANY_ENTRIES = 50
# A multiple of this reads well enough as it is.
_ROUND = Fraction(1, 1000)


def exactly(values: Mapping[Entry, Number]) -> dict[Entry, Range]:
    return {entry: (value, value) for entry, value in values.items()}


def holds(formula: Formula, values: Mapping[Entry, Number]) -> bool:
    return simplify(formula, exactly(values)) is True


def clamp(value: Number, ends: Range) -> Number:
    clamped = min(max(value, ends[0]), ends[1])
    assert not isinstance(clamped, float)
    return clamped


def nearest(
    formula: Formula, known: Ranges, wishes: Wishes, deadline: float, *, roughly: bool = False
) -> list[Values]:
    """The nearest values first, then other single changes if one is enough. Empty if the solver gives up.

    The formula must be satisfiable within the `known` ranges. The same question always has the same answer.
    If `roughly` and the fewest changes are too hard to find, the least distance serves, or else any values.
    """
    search = _Search(linearised(formula), known, wishes, deadline)
    found = search.single_changes() or search.few_cases() or search.optimum(roughly)
    if len(found) > 1:
        found.sort(key=search.cost)
    if len(found) < 2 or len(search.changed(found[0])) != 1:
        return found[:1]
    options: dict[Entry, Values] = {}
    for values in found:
        if len(changed := search.changed(values)) == 1:
            options.setdefault(changed[0], values)
    return list(options.values())


class _Search:
    def __init__(self, formula: Formula, known: Ranges, wishes: Wishes, deadline: float) -> None:
        self._formula, self._wishes, self._deadline = formula, wishes, deadline
        others = [wish for wish in wishes.values() if isinstance(wish, Entry)]
        self._ranges = {entry: range_of(entry, known) for entry in (*wishes, *others, *entries_of(formula))}

    def changed(self, values: Values) -> list[Entry]:
        return [entry for entry in self._wishes if values[entry] != self._wish(entry, values)]

    def cost(self, values: Values) -> tuple[int, Bound, Bound]:
        """The number of changes, the distance in whole entries, and that in real ones."""
        distances: list[Bound] = [0, 0]
        for entry in (changed := self.changed(values)):
            change = values[entry] - self._wish(entry, values)
            distances[not entry.sort.whole] += max(change, -change) if is_amount(entry) else 1
        return len(changed), distances[0], distances[1]

    def single_changes(self, within: Ranges | None = None) -> list[Values]:
        """Or no change, if that will do. Only an entry of all the false conjuncts can be the one."""
        ranges = within or self._ranges
        if any(low < high for entry, (low, high) in ranges.items() if entry not in self._wishes):
            return []
        values = self._clamped(ranges)
        point = exactly(values)
        false = [each for each in conjuncts(self._formula) if simplify(each, point) is not True]
        if not false or self.changed(values):
            return [] if false else [values]
        shared = set(self._wishes).intersection(*map(entries_of, false))
        tried = (entry for entry in self._wishes if entry in shared and time.monotonic() < self._deadline)
        found = (values | {entry: best} for entry in tried if (best := self._best(entry, values)) is not None)
        return list(islice(found, _MOST_SINGLE_CHANGES))

    def few_cases(self) -> list[Values]:
        """Empty unless each case comes down to a range for each entry, or to a single change."""
        steps = count()
        claim = Claim(simplify(self._formula, self._ranges))
        readings = prod(len(each.sort.constants) for each in claim.entries if each.predicate == READING)
        if len(self._ranges) > _MOST_ENTRIES or readings > _MOST_CASES:
            return []
        found = []
        for case in cases(
            Case(self._ranges, [claim] * (claim.formula is not True)),
            by_value,
            lambda _: next(steps) < _MOST_CASES,
        ):
            if not case.rest:
                found.append(self._rounded(self._clamped(case.known), whole=False))
            elif singles := self.single_changes(case.known):
                found += singles
            else:
                return []
        return found if next(steps) <= _MOST_CASES else []

    def optimum(self, roughly: bool = False) -> list[Values]:
        from logicad_rules.provers.z3.session import model

        smt = CountingSmt()
        names = {entry: smt.term(entry) for entry in self._ranges}
        script = smt.script([self._formula], self._ranges)
        steps = _OPTIMISER_STEPS * _MANY_ENTRIES // max(_MANY_ENTRIES, len(names)) if smt.linear else 0
        for aim in self._aims(smt, roughly):
            if (seconds := self._deadline - time.monotonic()) <= 0:
                break
            values = model(script + aim, names, seconds, linear=smt.linear, optimiser_steps=steps * bool(aim))
            if values is not None:
                return [self._rounded(values, whole=not smt.linear)]
        return []

    def _aims(self, smt: CountingSmt, roughly: bool) -> Iterable[str]:
        """Objectives to try in turn."""
        kept, declarations, distances, only_steps = [], "", ["", ""], True
        for entry, wish in self._wishes.items():
            (low, high), (least, most) = self._ranges[entry], range_of(wish, self._ranges)
            new, old = smt.term(entry), smt.term(wish)
            if low <= most and least <= high:
                kept.append(f"(= {new} {old})")
            if not is_amount(entry) and entry.sort is not TRUTH:
                distance = f"(ite (= {new} {old}) 0 1)"
            elif most <= low or high <= least:
                distance = f"(- {new} {old})" if most <= low else f"(- {old} {new})"
            else:
                # Unlike `abs`, this needs no case split.
                distance = f"d{new}"
                declarations += f"(declare-const {distance} {'Int' if entry.sort.whole else 'Real'})"
                declarations += f"(assert (<= (- {distance}) (- {new} {old}) {distance}))"
            distances[not entry.sort.whole] += f" {distance}"
            only_steps &= entry.sort.whole and high - low <= 1
        if not smt.linear:
            # The optimiser gives up on products of unknowns.
            return [f"(assert ((_ at-least {n}) {' '.join(kept)}))" for n in range(len(kept), 0, -1)] + [""]
        shortest = declarations + "".join(f"(minimize (+ 0{each}))" for each in distances if each)
        # Where each entry can move by one at most, the least distance has the fewest changes.
        fewest = "" if only_steps else "".join(f"(assert-soft {each})" for each in kept)
        return dict.fromkeys([fewest + shortest, *[shortest, ""] * roughly])

    def _wish(self, entry: Entry, values: Values) -> Number:
        wish = self._wishes.get(entry, 0)
        return values[wish] if isinstance(wish, Entry) else wish

    def _clamped(self, ranges: Ranges) -> Values:
        """The nearest values within ranges."""
        values = {entry: clamp(0, ranges[entry]) for entry in self._ranges}
        for entry, wish in self._wishes.items():
            values[entry] = clamp(self._wish(entry, values), ranges[entry])
            if isinstance(wish, Entry):
                values[wish] = clamp(values[entry], ranges[wish])
        return values

    def _rounded(self, values: Values, *, whole: bool) -> Values:
        """Each real in turn, and each `whole` entry if so asked, as near as the others let it be."""
        for entry, value in values.items():
            is_loose = (whole or not entry.sort.whole) and entry not in self._wishes.values()
            if is_loose and value != self._wish(entry, values):
                best = self._best(entry, values)
                values[entry] = value if best is None else best
        return values

    def _best(self, entry: Entry, values: Values) -> Number | None:
        """The value nearest to its wish, the others held. It is at or just past an end of some atom."""
        wish, (low, high) = self._wish(entry, values), self._ranges[entry]
        needed = simplify(self._formula, exactly(values) | {entry: (low, high)})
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
