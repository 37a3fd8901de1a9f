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
    if linear:
        commands = f"(set-option :timeout {milliseconds(seconds)})(push){script}(check-sat)(pop)"
        answer = z3.Z3_eval_smtlib2_string(context().ref(), commands).strip()
    else:
        # Such a search may give up, and in a context of its own that cannot depend on earlier queries.
        solver = z3.Solver(ctx=z3.Context())
        solver.set(timeout=milliseconds(seconds))
        solver.from_string(script)
        answer = str(solver.check())
    return {"sat": True, "unsat": False}.get(answer)


def milliseconds(seconds: float) -> int:
    """A Z3 time-out, where 0 would mean none."""
    return max(1, min(int(seconds * 1000), 2**31))
