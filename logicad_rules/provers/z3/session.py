"""The Z3 library itself. It is slow to import, so other modules import this one only when they need it."""

import threading
from typing import Any

import z3

# Left on, Z3 swallows Ctrl-C and reports the query as undecided.
z3.set_param("ctrl_c", False)

# A context grows a little with every query, and no two threads may share one.
_QUERIES_A_CONTEXT = 5_000
_local = threading.local()


def context() -> Any:
    """This thread's context."""
    _local.queries = getattr(_local, "queries", 0) + 1
    if _local.queries % _QUERIES_A_CONTEXT == 1:
        _local.context = z3.Context()
    return _local.context


def satisfiable(script: str, seconds: float, *, linear: bool) -> bool | None:
    if not linear:
        # Such a search may give up, and in a context of its own that cannot depend on earlier queries.
        return _check(z3.Solver(ctx=z3.Context()), script, seconds)
    # It is put back only once it is empty again, so an interrupted query leaves nothing to the next.
    solver, queries = vars(_local).pop("idle", None) or (z3.SimpleSolver(ctx=z3.Context()), 0)
    solver.push()
    # The parser has a stack of its own, for the declarations.
    answer = _check(solver, f"(push){script}", seconds)
    solver.from_string("(pop)")
    solver.pop()
    if queries < _QUERIES_A_CONTEXT:
        _local.idle = solver, queries + 1
    return answer


def _check(solver: Any, script: str, seconds: float) -> bool | None:
    """The solver must have its context to itself."""
    # `(set-option :timeout …)` holds for the whole process, and `solver.set` costs more than most queries.
    z3.Z3_update_param_value(solver.ctx.ref(), "timeout", str(milliseconds(seconds)))
    solver.from_string(script)
    return {z3.Z3_L_TRUE: True, z3.Z3_L_FALSE: False}.get(solver.check().r)


def milliseconds(seconds: float) -> int:
    """A Z3 time-out, where 0 would mean none."""
    return max(1, min(int(seconds * 1000), 2**31))
