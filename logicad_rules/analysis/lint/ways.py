"""The distinct ways to be normal."""

import time
from collections.abc import Iterator
from itertools import islice

from logicad_rules.analysis.bounds import exceeded, up_to, written_out
from logicad_rules.analysis.proving import decided
from logicad_rules.analysis.region import Region
from logicad_rules.provers.cases import Case, by_value, cases
from logicad_rules.provers.z3.prover import Z3Prover
from logicad_rules.theory.claims import Claim
from logicad_rules.theory.evaluate import Ranges
from logicad_rules.theory.formulas import Formula, all_of, conjuncts, within
from logicad_rules.theory.printing import show_formula
from logicad_rules.theory.rewriting import linearised
from logicad_rules.theory.theory import Theory

MOST_WAYS = 20


def ways(theory: Theory, seconds: float) -> list[str]:
    """Lines that say what always holds, and then list disjoint alternatives for each independent choice."""
    deadline = time.monotonic() + seconds
    (theory,) = written_out(theory, deadline=deadline)
    region = Region([*(clause.formula for clause in theory.clauses), theory.within_bounds])
    always = [within(entry, *ends) for entry, ends in region.ranges.items()]
    lines = []
    for component in region.components:
        known = {entry: region.ranges[entry] for entry in component.entries if entry in region.ranges}
        found = list(islice(_alternatives(component, known, deadline), MOST_WAYS + 1))
        if len(found) == 1:
            always += conjuncts(found[0])
        else:
            lines += ["one of", *map(_line, found[:MOST_WAYS]), *["    …"] * (len(found) > MOST_WAYS)]
    if caveat := up_to(exceeded(theory, theory.bounds, deadline)):
        lines.append(f"these are the ways{caveat}")
    return ["always", *map(_line, always), *lines] if always else lines


def _alternatives(component: Claim, known: Ranges, deadline: float) -> Iterator[Formula]:
    """Cases are split until only sums and limits on real values are left."""

    def possible(case: Case) -> bool:
        rest = (Claim(linearised(each.formula)) for each in case.rest)
        return decided(Z3Prover(deadline, case.known).given(rest).consistent())

    for chosen, rest in cases(Case(known, [component]), by_value, possible):
        ranges = (within(entry, *ends) for entry, ends in chosen.items() if ends != known.get(entry))
        yield all_of([*ranges, *(each.formula for each in rest)])


def _line(formula: Formula) -> str:
    return f"    {show_formula(formula)}"
