"""All the values that some formulas allow, and the choice of one among them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from logicad_rules.analysis.component import Knot, holds
from logicad_rules.analysis.optimum import Values, optimum
from logicad_rules.analysis.proving import decided
from logicad_rules.language.numbers import Number
from logicad_rules.theory.claims import Claim, Links, narrow
from logicad_rules.theory.evaluate import Range, range_of, simplify
from logicad_rules.theory.formulas import Entry, Formula, all_of, any_of, conjuncts, entries_of

_ROUNDS_OF_NARROWING = 3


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

    def within_reach(self, formulas: Iterable[Formula], deadline: float) -> list[Formula]:
        """The formulas, less many that hold nowhere here. Those on the same knots go or stay together."""
        knot_of = {entry: knot for knot in self.knots for entry in knot.entries}
        groups: dict[frozenset[Knot | Entry], list[Formula]] = defaultdict(list)
        for formula in formulas:
            if (rest := simplify(formula, self.ranges)) is not False:
                groups[frozenset(knot_of.get(entry, entry) for entry in entries_of(rest))].append(rest)

        def reachable(group: list[Formula]) -> bool:
            either = any_of(group)
            knots = {knot_of[entry]: None for entry in entries_of(either) if entry in knot_of}
            together = Knot(all_of([*(knot.formula for knot in knots), either]), self.ranges)
            return together.prover(deadline).consistent() is not False

        return [each for group in groups.values() if len(groups) == 1 or reachable(group) for each in group]

    def nearest(self, wishes: Mapping[Entry, Number], deadline: float) -> Values:
        """Earlier wishes count for more, and the same wishes always give the same values."""
        values = {entry: self._clamp(entry, wish) for entry, wish in wishes.items()}
        order = {entry: place for place, entry in enumerate(values)}
        for knot in self.knots:
            values |= knot.nearest(
                {e: values[e] for e in sorted(knot.entries, key=order.__getitem__)}, deadline
            )
        return values

    def smallest(self, origin: Mapping[Entry, Number], deadline: float) -> Values:
        """The fewest entries away from the `origin`, by the least."""
        values = {entry: self._clamp(entry, value) for entry, value in origin.items()}
        for knot in self.knots:
            wishes = {entry: self._clamp(entry, origin.get(entry, 0)) for entry in knot.entries}
            best = (
                None if holds(knot.formula, wishes) else optimum(knot.linear, self.ranges, origin, deadline)
            )
            # The optimiser's other reals may be any fractions, so they are chosen last, and round.
            kept = {e: value for e, value in (best or {}).items() if e.sort.whole or value == wishes[e]}
            values |= knot.nearest(kept | wishes | kept, deadline, best)
        return values

    def _clamp(self, entry: Entry, value: Number) -> Number:
        low, high = range_of(entry, self.ranges)
        clamped = min(max(value, low), high)
        assert not isinstance(clamped, float)
        return clamped
