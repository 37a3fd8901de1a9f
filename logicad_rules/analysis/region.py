"""The solutions of some formulas, and the choice of one among them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from logicad_rules.analysis.proving import Undecided, decided
from logicad_rules.language.numbers import Number
from logicad_rules.provers import Prover
from logicad_rules.provers.rewriting import linearised
from logicad_rules.provers.z3.nearest import Values, clamp, exactly, nearest
from logicad_rules.provers.z3.prover import Z3Prover
from logicad_rules.theory.claims import Claim, Links, narrow
from logicad_rules.theory.evaluate import Range, range_of, simplify
from logicad_rules.theory.formulas import Entry, Formula, all_of, any_of, conjuncts, entries_of, equals

_ROUNDS_OF_NARROWING = 3


class Region:
    """A range for each entry, and the connected components of the constraints that ranges cannot state."""

    def __init__(self, formulas: Iterable[Formula]) -> None:
        self.ranges: dict[Entry, Range] = {}
        rest = all_of(formulas)
        for _ in range(_ROUNDS_OF_NARROWING):
            before = rest
            rest = narrow(self.ranges, [Claim(rest)]) and simplify(rest, self.ranges)
            if rest == before:
                break
        groups = Links([Claim(each) for each in conjuncts(rest)]).groups()
        self.components = [Claim(all_of(claim.formula for claim in group)) for group in groups]

    def possible(self, deadline: float) -> bool:
        return decided(self._prover(deadline).consistent())

    def within_reach(self, formulas: Iterable[Formula], deadline: float) -> list[Formula]:
        """The formulas, less many that hold nowhere here. Those on the same components go together."""
        component_of = {entry: each for each in self.components for entry in each.entries}
        groups: dict[frozenset[Claim | Entry], list[Formula]] = defaultdict(list)
        for formula in formulas:
            if (rest := simplify(formula, self.ranges)) is not False:
                groups[frozenset(component_of.get(entry, entry) for entry in entries_of(rest))].append(rest)
        prover = self._prover(deadline)
        return [
            each
            for group in groups.values()
            if len(groups) == 1 or prover.allows(linearised(any_of(group))) is not False
            for each in group
        ]

    def nearest(self, wishes: Mapping[Entry, Number], deadline: float, most: int | None = None) -> Values:
        """The region must be possible. A component with over `most` entries is only moved towards them."""
        values = {entry: clamp(wish, range_of(entry, self.ranges)) for entry, wish in wishes.items()}
        order = {entry: place for place, entry in enumerate(wishes)}
        for component in self.components:
            formula = component.formula
            entries = sorted(order.keys() & component.entries, key=order.__getitem__)
            if most and len(entries) > most:
                # One step of a large-neighbourhood search, from a solution that grants the first wish.
                first = equals(entries[0], wishes[entries[0]])
                granted = decided(self._prover(deadline).allows(first))
                values |= self._solve(all_of([formula, not granted or first]), {}, deadline)
                entries = [entry for entry in entries if values[entry] != wishes[entry]][: most // 2]
                formula = simplify(formula, exactly({e: values[e] for e in values if e not in entries}))
            # Of changes that are as near, the first is taken, so later wishes give way.
            values |= self._solve(formula, {entry: wishes[entry] for entry in reversed(entries)}, deadline)
        return values

    def _solve(self, formula: Formula, wishes: Values, deadline: float) -> Values:
        if not (found := nearest(formula, self.ranges, wishes, deadline, roughly=True)):
            raise Undecided("the solver gave up, or found no values that facts can state")
        return found[0]

    def _prover(self, deadline: float) -> Prover:
        return Z3Prover(deadline, self.ranges).given(
            Claim(linearised(each.formula)) for each in self.components
        )
