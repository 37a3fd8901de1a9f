"""Provers for analysis, which asks many questions about the same rules and must never guess an answer."""

import time
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from math import inf
from typing import Any

from logicad_rules.errors import LogicadError
from logicad_rules.provers import Prover
from logicad_rules.provers.z3.counting import CountingSmt
from logicad_rules.provers.z3.prover import Z3Prover
from logicad_rules.theory.claims import Claim
from logicad_rules.theory.formulas import Entry, Formula, all_of

# Up to here, writing each question out afresh is quicker than keeping a solver.
_FEW_ENTRIES = 3


class Undecided(LogicadError):
    """The solver reached a limit, so the answer is neither yes nor no."""

    def __init__(self, reason: str = "the solver ran out of time or gave up") -> None:
        super().__init__(reason)


def decided(answer: bool | None) -> bool:
    if answer is None:
        raise Undecided
    return answer


def prover_for(entries: Collection[Entry], deadline: float) -> Prover:
    """A prover that assumes nothing yet, for formulas about these entries alone."""
    return Z3Prover(deadline) if len(entries) <= _FEW_ENTRIES else _Incremental(_Stack(entries, deadline), ())


class _Stack:
    """One solver, which keeps the assumptions that a question shares with the one before it."""

    def __init__(self, entries: Iterable[Entry], deadline: float) -> None:
        self._deadline = deadline
        self._timeout = inf
        self._smt = CountingSmt()
        self._asserted: list[Claim] = []
        for entry in entries:
            self._smt.term(entry)

    @cached_property
    def _solver(self) -> Any:
        import z3

        from logicad_rules.provers.z3.session import context

        solver = z3.SimpleSolver(ctx=context())
        solver.from_string(self._smt.script((), {}))
        return solver

    def satisfiable(self, claims: Sequence[Claim]) -> bool | None:
        if time.monotonic() >= self._deadline:
            return None
        shared = min(len(claims), len(self._asserted))
        while shared and claims[shared - 1] is not self._asserted[shared - 1]:
            shared -= 1
        self._solver.pop(len(self._asserted) - shared)
        for claim in claims[shared:]:
            self._solver.push()
            self._solver.from_string(self._smt.assertion(claim.formula))
        self._asserted = list(claims)
        if not self._smt.linear:
            # An incremental solver lacks the tactics that decide products.
            return Z3Prover(self._deadline).given(claims).consistent()
        self._shorten_timeout()
        return {"sat": True, "unsat": False}.get(str(self._solver.check()))

    def _shorten_timeout(self) -> None:
        """Only now and then, as setting it costs more than most questions do."""
        from logicad_rules.provers.z3.session import milliseconds

        left = self._deadline - time.monotonic()
        if left < self._timeout - 1:
            self._timeout = left
            self._solver.set(timeout=milliseconds(left))


class _Incremental:
    def __init__(self, stack: _Stack, claims: tuple[Claim, ...]) -> None:
        self._stack = stack
        self._claims = claims

    def given(self, claims: Iterable[Claim]) -> "_Incremental":
        return _Incremental(self._stack, (*self._claims, Claim(all_of(each.formula for each in claims))))

    def consistent(self) -> bool | None:
        return self._stack.satisfiable(self._claims)

    def allows(self, formula: Formula) -> bool | None:
        return self.given([Claim(formula)]).consistent()
