"""Values from Z3's models."""

import time
from collections.abc import Mapping
from functools import lru_cache

from logicad_rules.analysis.proving import Undecided
from logicad_rules.language.declarations import NUMBER, REAL
from logicad_rules.language.numbers import Number
from logicad_rules.provers.smt import Smt, numeral
from logicad_rules.theory.evaluate import Ranges, range_of
from logicad_rules.theory.formulas import Entry, Formula

Values = dict[Entry, Number]

# Past this, a small scene will do for the smallest.
_OPTIMISER_SECONDS = 2.0


def solution(formula: Formula, known: Ranges, deadline: float) -> Values:
    """Any values that make a possible formula true, and the same ones in every run."""
    smt = Smt()
    script = smt.script([formula], known)
    engine = "SimpleSolver" if smt.linear else "Solver"
    found = _model(script, _kinds(smt), deadline - time.monotonic(), engine)
    if found is None:
        raise Undecided("the solver gave up, or found no values that facts can state")
    return dict(zip(smt.names, found, strict=True))


def optimum(
    formula: Formula, known: Ranges, origin: Mapping[Entry, Number], deadline: float
) -> Values | None:
    """Values that leave the `origin` in the fewest entries, and then by the least in the whole ones.

    None if the optimiser gives up.
    """
    smt = Smt()
    script = smt.script([formula], known)
    distances = []
    for entry, name in smt.names.items():
        (low, high), start = range_of(entry, known), origin.get(entry)
        if start is not None and low <= start <= high:
            script += f"(assert-soft (= {name} {numeral(start)}))"
        if start is not None and entry.sort.whole and not entry.sort.constants:
            distances.append(name if start <= low else f"(abs (- {name} {numeral(start)}))")
    script += f"(minimize (+ 0 {' '.join(distances)}))" if distances else ""
    seconds = min(_OPTIMISER_SECONDS, deadline - time.monotonic())
    found = _model(script, _kinds(smt), seconds, "Optimize") if smt.linear else None
    return dict(zip(smt.names, found, strict=True)) if found else None


def _kinds(smt: Smt) -> tuple[bool, ...]:
    return tuple(entry.sort.whole for entry in smt.names)


# A script names no entry, so formulas of the same shape share one answer.
@lru_cache(256)
def _model(script: str, whole: tuple[bool, ...], seconds: float, engine: str) -> list[Number] | None:
    import z3

    from logicad_rules.provers.nearest import values
    from logicad_rules.provers.z3_session import context, milliseconds

    if seconds <= 0:
        return None
    # In a context of its own, a model cannot depend on earlier questions.
    solver = getattr(z3, engine)(ctx=context() if engine == "Optimize" else z3.Context())
    solver.set(timeout=milliseconds(seconds))
    solver.from_string(script)
    if solver.check() != z3.sat:
        return None
    smt = Smt()
    for place, is_whole in enumerate(whole):
        smt.term(Entry(str(place), (), NUMBER if is_whole else REAL))
    found = values(solver.model(), smt)
    return list(found.values()) if found else None
