"""The feasible region of some formulas, and its nearest point to a target."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from logicad_rules.analysis.proving import Undecided, decided
from logicad_rules.language.numbers import Number
from logicad_rules.provers import Prover
from logicad_rules.provers.z3.nearest import Values, clamp, exactly, nearest
from logicad_rules.provers.z3.prover import Z3Prover
from logicad_rules.theory.claims import Claim, components, narrow
from logicad_rules.theory.evaluate import Range, range_of, simplify
from logicad_rules.theory.formulas import Entry, Formula, all_of, any_of, conjuncts, entries_of, equals
from logicad_rules.theory.rewriting import linearised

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
        groups = components([Claim(each) for each in conjuncts(rest)])
        self.components = [Claim(all_of(claim.formula for claim in group)) for group in groups]

    def possible(self, deadline: float) -> bool:
        return decided(self._prover(deadline).consistent())

    def feasible(self, formulas: Iterable[Formula], deadline: float) -> list[Formula]:
        """Drops formulas that hold nowhere in the region. Those on the same components are tried as one."""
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

    def nearest(self, targets: Mapping[Entry, Number], deadline: float, most: int | None = None) -> Values:
        """The region must not be empty. In a component with over `most` entries, the search is only local."""
        values = {entry: clamp(target, range_of(entry, self.ranges)) for entry, target in targets.items()}
        order = {entry: place for place, entry in enumerate(targets)}
        for component in self.components:
            formula = component.formula
            entries = sorted(order.keys() & component.entries, key=order.__getitem__)
            if most and len(entries) > most:
                # One step of a large-neighbourhood search, from a solution that meets the first target.
                first = equals(entries[0], targets[entries[0]])
                is_met = decided(self._prover(deadline).allows(first))
                values |= self._solve(all_of([formula, not is_met or first]), {}, deadline)
                entries = [entry for entry in entries if values[entry] != targets[entry]][: most // 2]
                formula = simplify(formula, exactly({e: values[e] for e in values if e not in entries}))
            # Of changes that are as near, the first is taken, so later targets give way.
            values |= self._solve(formula, {entry: targets[entry] for entry in reversed(entries)}, deadline)
        return values

    def _solve(self, formula: Formula, targets: Values, deadline: float) -> Values:
        if not (found := nearest(formula, self.ranges, targets, deadline, roughly=True)):
            raise Undecided("the solver gave up, or found no values that facts can state")
        return found[0]

    def _prover(self, deadline: float) -> Prover:
        return Z3Prover(deadline, self.ranges).given(
            Claim(linearised(each.formula)) for each in self.components
        )
