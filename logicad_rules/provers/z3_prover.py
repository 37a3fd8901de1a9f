"""The default prover. What was observed is substituted first, and Z3 decides whatever that leaves open."""

import time
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property

from logicad_rules.provers.smt import Smt
from logicad_rules.theory.claims import Claim, Links, narrow
from logicad_rules.theory.evaluate import Range, simplify
from logicad_rules.theory.formulas import (
    And,
    Entry,
    Formula,
    Not,
    Or,
    Sum,
    Within,
    all_of,
    conjuncts,
    entries_of,
)


class Z3Prover:
    def __init__(
        self, deadline: float, known: dict[Entry, Range] | None = None, rest: Formula = True
    ) -> None:
        """It assumes the `known` ranges, and `rest`, which is simplified by them."""
        self._deadline = deadline
        self._known = known or {}
        self._rest = rest

    def given(self, claims: Iterable[Claim]) -> "Z3Prover":
        claims = list(claims)
        known = dict(self._known)
        if not narrow(known, claims):
            return Z3Prover(self._deadline, rest=False)
        rest = all_of([self._rest, *(formula for claim in claims for formula in claim.split[1])])
        return Z3Prover(self._deadline, known, simplify(rest, known))

    def consistent(self) -> bool | None:
        if isinstance(self._rest, bool):
            return self._rest
        groups = ([claim.formula for claim in group] for group in self._links.groups())
        return self._solve(
            [formula for group in groups if not _plainly_possible(all_of(group)) for formula in group]
        )

    def allows(self, formula: Formula) -> bool | None:
        formula = simplify(formula, self._known)
        if isinstance(formula, bool):
            return formula
        formulas = [formula, *(claim.formula for claim in self._links.reach(entries_of(formula)))]
        return _plainly_possible(all_of(formulas)) or self._solve(formulas)

    @cached_property
    def _links(self) -> Links[Claim]:
        return Links([Claim(formula) for formula in conjuncts(self._rest)])

    def _solve(self, formulas: Sequence[Formula]) -> bool | None:
        if not formulas:
            return True
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            return None
        from logicad_rules.provers import z3_session

        smt = Smt()
        script = smt.script(formulas, self._known)
        return z3_session.satisfiable(script, seconds, linear=smt.linear)


def _plainly_possible(formula: Formula) -> bool:
    """Whether a simplified formula can hold, by its shape alone. False means that it takes a search."""
    match formula:
        case Within() | Not(Within()):
            return _reaches_every_value(formula.operand if isinstance(formula, Not) else formula)
        case Or(operands):
            return any(map(_plainly_possible, operands))
        case And(operands) if all(map(_plainly_possible, operands)):
            entries = [entry for operand in operands for entry in entries_of(operand)]
            return len(entries) == len(set(entries))
    return False


def _reaches_every_value(atom: Formula) -> bool:
    """If so, then an atom that the term's range does not settle can go either way."""
    match atom:
        case Within(Entry()):
            return True
        case Within(Sum(terms, 0), low, high):
            if all(isinstance(term, Entry) and not term.sort.whole for _, term in terms):
                return True
            whole_ends = not isinstance(low, Fraction) and not isinstance(high, Fraction)
            return whole_ends and all(isinstance(term, Entry) and abs(k) == 1 for k, term in terms)
    return False
