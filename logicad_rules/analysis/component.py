"""Entries that constrain each other, and the values for them that come nearest to some wishes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from logicad_rules.analysis.optimum import Values, solution
from logicad_rules.analysis.proving import decided, prover_for
from logicad_rules.language.numbers import Number, exact
from logicad_rules.provers import Prover
from logicad_rules.provers.rewriting import linearised
from logicad_rules.theory.claims import Claim
from logicad_rules.theory.evaluate import Range, Ranges, range_of, simplify
from logicad_rules.theory.formulas import Entry, Formula, equals, within

# Granting many linked wishes in turn drives the solver into corners where it has to prove that nothing fits.
# So a large knot starts from any solution, and some of its entries are moved, a block at a time.
_BLOCK = 12
_MOST_BLOCKS = 2
_FINEST_STEP = Fraction(1, 10**6)


def exactly(values: Mapping[Entry, Number]) -> dict[Entry, Range]:
    return {entry: (value, value) for entry, value in values.items()}


def holds(formula: Formula, values: Mapping[Entry, Number]) -> bool:
    return simplify(formula, exactly(values)) is True


@dataclass(frozen=True, eq=False)
class Knot(Claim):
    """A formula, on entries that lie in their `known` ranges."""

    known: Ranges

    @cached_property
    def linear(self) -> Formula:
        """As far as it can be made so."""
        return linearised(self.formula)

    def prover(self, deadline: float) -> Prover:
        limits = (Claim(within(entry, *range_of(entry, self.known))) for entry in self.entries)
        return prover_for(self.entries, deadline).given([*limits, Claim(self.linear)])

    def nearest(self, wishes: Values, deadline: float, start: Values | None = None) -> Values:
        """Earlier wishes count for more. The knot must be possible, and `start` a solution."""
        if holds(self.formula, wishes):
            return wishes
        if len(wishes) <= _BLOCK:
            return self._in_turn(wishes, deadline)
        values = wishes | (start or self._solution(wishes, deadline))
        moving = [entry for entry in wishes if values[entry] != wishes[entry]][: _BLOCK * _MOST_BLOCKS]
        for first in range(0, len(moving), _BLOCK):
            block = {entry: wishes[entry] for entry in moving[first : first + _BLOCK]}
            fixed = exactly({entry: value for entry, value in values.items() if entry not in block})
            rest = Knot(simplify(self.formula, fixed), self.known)
            values |= block | rest.nearest({e: block[e] for e in block if e in rest.entries}, deadline)
        return values

    def _solution(self, wishes: Values, deadline: float) -> Values:
        """One wish is put to the whole knot, or entries that can only move all together never would."""
        entry, wish = next(iter(wishes.items()))
        granted = decided(self.prover(deadline).allows(equals(entry, wish)))
        return solution(self.linear, {**self.known, entry: (wish, wish)} if granted else self.known, deadline)

    def _in_turn(self, wishes: Values, deadline: float) -> Values:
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
            if value is None:
                value = solution(self.linear, {**self.known, **exactly(values)}, deadline)[entry]
            values[entry] = value
            return prover.given([Claim(equals(entry, value))])

        settle(self.prover(deadline), list(wishes))
        return values


def _round_value(prover: Prover, entry: Entry, wish: Number) -> Number | None:
    """The allowed value nearest to a wish that is not allowed. A real gets as few digits as will do."""

    def reaches(distance: Number) -> bool:
        return decided(prover.allows(within(entry, wish - distance, wish + distance)))

    growth = 2 if entry.sort.whole else 10
    near, far = 0, 1
    while not reaches(far):
        near, far = far, far * growth
    # From here on, `near` and `far` count steps.
    step = Fraction(1 if entry.sort.whole else near or 1)
    near, far = near // step, far // step
    while step >= _FINEST_STEP:
        while far - near > 1:
            middle = (near + far) // 2
            near, far = (near, middle) if reaches(exact(middle * step)) else (middle, far)
        for value in (exact(wish - far * step), exact(wish + far * step)):
            if entry.sort.admits(value) and decided(prover.allows(equals(entry, value))):
                return value
        near, far, step = near * 10, far * 10, step / 10
    return None
