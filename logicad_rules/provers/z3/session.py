"""The only module that calls Z3. That is slow to import, so others import this when they first need it."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any

import z3

from logicad_rules.language.numbers import Number, exact
from logicad_rules.theory.formulas import Entry

# Left on, Z3 swallows Ctrl-C and reports the query as undecided.
z3.set_param("ctrl_c", False)

# A context grows a little with every query, and no two threads may share one.
_QUERIES_A_CONTEXT = 5_000
_local = threading.local()


def satisfiable(script: str, seconds: float, *, linear: bool, after: Sequence[str] = ()) -> bool | None:
    """Solving is incremental: scripts that come before it are not read again if the last query had them."""
    scripts = (*after, script)
    if not linear:
        # Such a search may give up, and in a context of its own that cannot depend on earlier queries.
        solver = z3.Solver(ctx=z3.Context())
        solver.from_string("".join(scripts))
        return _check(solver, seconds)
    # It is put back only at the end, so an interrupted query leaves nothing to the next.
    solver, earlier, queries = vars(_local).pop("idle", None) or (z3.SimpleSolver(ctx=z3.Context()), (), 0)
    shared = min(len(earlier), len(scripts))
    while earlier[:shared] != scripts[:shared]:
        shared -= 1
    # The parser has a stack of its own, for the declarations.
    solver.from_string(f"(pop {len(earlier) - shared})")
    solver.pop(len(earlier) - shared)
    for each in scripts[shared:]:
        solver.push()
        solver.from_string(f"(push){each}")
    answer = _check(solver, seconds)
    if queries < _QUERIES_A_CONTEXT:
        _local.idle = solver, scripts, queries + 1
    return answer


def model(
    script: str, names: Mapping[Entry, str], seconds: float, *, linear: bool, optimiser_steps: int
) -> dict[Entry, Number] | None:
    """None if Z3 finds no values, or irrational ones. They depend on the script, not on earlier queries."""
    context = z3.Context()
    solver = (z3.Optimize if optimiser_steps else z3.SimpleSolver if linear else z3.Solver)(ctx=context)
    solver.set(rlimit=optimiser_steps)
    solver.from_string(script)
    if not _check(solver, seconds):
        return None
    found = solver.model()
    constants = ((z3.Int if entry.sort.whole else z3.Real)(name, context) for entry, name in names.items())
    values = [found.eval(constant, model_completion=True) for constant in constants]
    if any(map(z3.is_algebraic_value, values)):
        return None
    return {entry: exact(value.as_string()) for entry, value in zip(names, values, strict=True)}


def _check(solver: Any, seconds: float) -> bool | None:
    # `(set-option :timeout …)` holds for the whole process, and `solver.set` costs more than most queries.
    # A time-out of 0 would mean none.
    z3.Z3_update_param_value(solver.ctx.ref(), "timeout", str(max(1, int(min(seconds * 1000 + 1, 2**31)))))
    return {z3.Z3_L_TRUE: True, z3.Z3_L_FALSE: False}.get(solver.check().r)
