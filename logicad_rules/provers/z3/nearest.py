"""The scenes nearest to the facts that keep the rules, by Z3's optimiser."""

import time
from collections.abc import Sequence
from typing import Any

import z3

from logicad_rules.language.numbers import exact
from logicad_rules.provers.z3.one_change import MOST_OPTIONS, Values
from logicad_rules.provers.z3.session import context, milliseconds
from logicad_rules.provers.z3.smt import Smt
from logicad_rules.theory.claims import Claim
from logicad_rules.theory.formulas import Entry


def nearest(facts: Sequence[Claim], rules: Sequence[Claim], deadline: float) -> list[tuple[Values, Values]]:
    """Pairs of a scene that the facts allow and one that the rules allow, which differ in the fewest entries.

    Where one entry is enough, a few such entries get a pair each. There is no pair if the solver gives up.
    """
    # Not `CountingSmt`: with its sums the optimiser takes ten times as long over `at_most`, or gives up.
    before, after = Smt("before"), Smt("after")
    script = before.script((each.formula for each in facts), {}) + after.script(
        (each.formula for each in rules), {}
    )
    shared = [entry for entry in after.names if entry in before.names]
    pairs = {entry: (before.names[entry], after.names[entry]) for entry in shared}
    changes = "(+ 0 " + " ".join(f"(ite (= {old} {new}) 0 1)" for old, new in pairs.values()) + ")"
    if not (before.linear and after.linear):
        return _fewest_changes(script, changes, len(shared), (before, after), deadline)
    distances = (f"(abs (- {old} {new}))" for entry, (old, new) in pairs.items() if not entry.sort.constants)
    optimiser = z3.Optimize(ctx=context())
    optimiser.from_string(f"{script}(minimize {changes})(minimize (+ 0 {' '.join(distances)}))")

    found: list[tuple[Values, Values]] = []
    while len(found) < MOST_OPTIONS:
        optimiser.set(timeout=milliseconds(deadline - time.monotonic()))
        if optimiser.check() != z3.sat:
            break
        old, new = (values(optimiser.model(), smt) for smt in (before, after))
        if old is None or new is None:
            break
        changed = [entry for entry in shared if old[entry] != new[entry]]
        if len(changed) == 1 or not found:
            found.append((old, new))
        if len(changed) != 1 or len(shared) == 1:
            break
        optimiser.add(_constant(optimiser, before, changed[0]) == _constant(optimiser, after, changed[0]))
    return found


def _fewest_changes(
    script: str, changes: str, most: int, scenes: tuple[Smt, Smt], deadline: float
) -> list[tuple[Values, Values]]:
    """The optimiser gives up on products of unknowns. This changes the fewest entries, but by any amount."""
    for allowed in range(most + 1):
        solver = z3.Solver(ctx=z3.Context())
        solver.set(timeout=milliseconds(deadline - time.monotonic()))
        solver.from_string(f"{script}(assert (<= {changes} {allowed}))")
        answer = solver.check()
        if answer == z3.sat:
            old, new = (values(solver.model(), smt) for smt in scenes)
            return [] if old is None or new is None else [(old, new)]
        if answer != z3.unsat:
            break
    return []


def values(model: Any, smt: Smt) -> Values | None:
    """What a Z3 model gives each entry. None if some value is irrational, which no fact can state."""
    found = {entry: model.eval(_constant(model, smt, entry), model_completion=True) for entry in smt.names}
    if any(z3.is_algebraic_value(value) for value in found.values()):
        return None
    return {entry: exact(value.as_string()) for entry, value in found.items()}


def _constant(owner: Any, smt: Smt, entry: Entry) -> Any:
    return (z3.Int if entry.sort.whole else z3.Real)(smt.names[entry], owner.ctx)
