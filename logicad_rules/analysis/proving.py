"""Provers for analysis, which must never guess an answer."""

from collections.abc import Sized

from logicad_rules.errors import LogicadError
from logicad_rules.provers import Prover
from logicad_rules.provers.z3.prover import IncrementalProver, Z3Prover

# Up to here, substitution mostly settles a question, and Z3 is not needed.
_FEW_CLAIMS = 3


class Undecided(LogicadError):
    """The solver reached a limit, so the answer is neither yes nor no."""

    def __init__(self, reason: str = "the solver ran out of time or gave up") -> None:
        super().__init__(reason)


def decided(answer: bool | None) -> bool:
    if answer is None:
        raise Undecided
    return answer


def prover_for(claims: Sized, deadline: float) -> Prover:
    """A prover that assumes nothing yet, for many questions about these claims."""
    return Z3Prover(deadline) if len(claims) <= _FEW_CLAIMS else IncrementalProver(deadline)
