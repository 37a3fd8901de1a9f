"""All the values that some formulas allow, and the choice of one among them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from logicad_rules.analysis.optimum import optimum
from logicad_rules.analysis.proving import Undecided, decided, prover_for
from logicad_rules.analysis.rewriting import without_ratios
from logicad_rules.language.numbers import Number, exact
from logicad_rules.provers import Prover
from logicad_rules.theory.claims import Claim, Links, narrow
from logicad_rules.theory.evaluate import Range, Ranges, range_of, simplify
from logicad_rules.theory.formulas import Entry, Formula, all_of, conjuncts, equals, within

Values = dict[Entry, Number]

_ROUNDS_OF_NARROWING = 3
_MOST_DECIMALS = 6


def holds(formula: Formula, values: Mapping[Entry, Number]) -> bool:
    return simplify(formula, {entry: (value, value) for entry, value in values.items()}) is True


class Region:
    """A range for each entry, and independent knots of whatever ranges cannot say."""

    def __init__(self, formulas: Iterable[Formula]) -> None:
        self.ranges: dict[Entry, Range] = {}
        rest = all_of(formulas)
        for _ in range(_ROUNDS_OF_NARROWING):
            before = rest
            rest = narrow(self.ranges, [Claim(rest)]) and simplify(rest, self.ranges)
            if rest == before:
                break
        groups = Links([Claim(each) for each in conjuncts(rest)]).groups()
        self.knots = [Knot(all_of(claim.formula for claim in group), self.ranges) for group in groups]

    def possible(self, deadline: float) -> bool:
        return all(decided(knot.prover(deadline).consistent()) for knot in self.knots)

    def nearest(self, wishes: Mapping[Entry, Number], deadline: float) -> Values:
        """Each entry in turn gets the value nearest to its wish. The region must be possible.

        Only yes and no from the solver decide it, so the same wishes always give the same values.
        """
        values = {entry: _clamp(wish, range_of(entry, self.ranges)) for entry, wish in wishes.items()}
        order = {entry: place for place, entry in enumerate(values)}
        for knot in self.knots:
            values |= knot.nearest(
                {e: values[e] for e in sorted(knot.entries, key=order.__getitem__)}, deadline
            )
        return values

    def smallest(self, origin: Mapping[Entry, Number], deadline: float) -> Values:
        """The fewest entries away from the `origin`, by the least. The region must be possible."""
        advice: Values = {}
        start = {entry: _clamp(value, range_of(entry, self.ranges)) for entry, value in origin.items()}
        for knot in self.knots:
            if not holds(knot.formula, {entry: start.get(entry, 0) for entry in knot.entries}):
                best = optimum(knot.linear, self.ranges, origin, deadline) or {}
                # The optimiser's other reals may be any fractions, so they are chosen last, and round.
                advice |= {e: value for e, value in best.items() if e.sort.whole or value == origin.get(e)}
        unsized = {entry: 0 for knot in self.knots for entry in knot.entries if entry not in origin}
        return self.nearest({**advice, **start, **unsized, **advice}, deadline)


@dataclass(frozen=True, eq=False)
class Knot(Claim):
    known: Ranges

    @cached_property
    def linear(self) -> Formula:
        """As far as it can be made so."""
        return without_ratios(self.formula)

    def prover(self, deadline: float) -> Prover:
        limits = (Claim(within(entry, *range_of(entry, self.known))) for entry in self.entries)
        return prover_for(self.entries, deadline).given([*limits, Claim(self.linear)])

    def nearest(self, wishes: Values, deadline: float) -> Values:
        if holds(self.formula, wishes):
            return wishes
        values: Values = {}

        def settle(prover: Prover, entries: Sequence[Entry]) -> Prover:
            """Whole runs of wishes are granted at once, which takes far fewer questions."""
            granted = prover.given(Claim(equals(entry, wishes[entry])) for entry in entries)
            if decided(granted.consistent()):
                values.update((entry, wishes[entry]) for entry in entries)
                return granted
            if len(entries) > 1:
                half = len(entries) // 2
                return settle(settle(prover, entries[:half]), entries[half:])
            (entry,) = entries
            value = _round_value(prover, entry, wishes[entry])
            values[entry] = self._any_value(entry, values, deadline) if value is None else value
            return prover.given([Claim(equals(entry, values[entry]))])

        settle(self.prover(deadline), list(wishes))
        return values

    def _any_value(self, entry: Entry, values: Values, deadline: float) -> Number:
        narrowed = {**self.known, **{each: (value, value) for each, value in values.items()}}
        found = optimum(self.linear, narrowed, {}, deadline)
        if found is None:
            raise Undecided("the solver found no value that a fact can state")
        return found[entry]


def _clamp(value: Number, ends: Range) -> Number:
    clamped = min(max(value, ends[0]), ends[1])
    assert not isinstance(clamped, float)
    return clamped


def _round_value(prover: Prover, entry: Entry, wish: Number) -> Number | None:
    """The allowed value nearest to a wish that is not allowed, in steps of 1, or else of 0.1, and so on."""

    def reaches(distance: Number) -> bool:
        return decided(prover.allows(within(entry, wish - distance, wish + distance)))

    far = 1
    while not reaches(far):
        far *= 2
    near = far // 2
    for decimals in range(_MOST_DECIMALS + 1):
        step = Fraction(1, 10**decimals)
        while far - near > 1:
            middle = (near + far) // 2
            near, far = (near, middle) if reaches(exact(middle * step)) else (middle, far)
        for value in (exact(wish - far * step), exact(wish + far * step)):
            if decided(prover.allows(equals(entry, value))):
                return value
        near, far = near * 10, far * 10
    return None
