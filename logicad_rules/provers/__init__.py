"""The provers, behind the one small interface that verdicts and explanations use."""

from collections.abc import Iterable
from typing import Protocol

from logicad_rules.theory.claims import Claim
from logicad_rules.theory.formulas import Formula


class Prover(Protocol):
    """Some assumptions, which never change. An answer of None is undecided: it is neither yes nor no."""

    def given(self, claims: Iterable[Claim]) -> "Prover":
        """A prover that assumes these as well."""

    def consistent(self) -> bool | None:
        """Whether the assumptions can all hold."""

    def allows(self, formula: Formula) -> bool | None:
        """Whether the formula can hold too. Ask only where the assumptions are consistent."""
