"""The default prover. What was observed is substituted first, and Z3 decides whatever that leaves open."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import prod

from logicad_rules.provers import Prover
from logicad_rules.provers.cases import Case, by_reading, cases
from logicad_rules.provers.z3.counting import CountingSmt
from logicad_rules.theory.claims import FEW_READINGS, Claim, Links, assume, components, narrow
from logicad_rules.theory.evaluate import Ranges, range_of, simplify
from logicad_rules.theory.formulas import (
    And,
    AtLeast,
    Entry,
    Formula,
    Not,
    Or,
    Sum,
    Within,
    all_of,
    entries_of,
)

_ABSURD = (Claim(False),)
_VERY_FEW_READINGS = 16


class Z3Prover:
    def __init__(self, deadline: float, known: Ranges | None = None, rest: Sequence[Claim] = ()) -> None:
        """It assumes the `known` ranges, and the `rest`, which is what `assume` leaves beside them."""
        self._deadline = deadline
        self._known = known or {}
        self._rest = rest

    def given(self, claims: Iterable[Claim]) -> Prover:
        if time.monotonic() > self._deadline:
            return _OutOfTime()
        return Z3Prover(self._deadline, *assume(self._known, self._rest, list(claims)) or (None, _ABSURD))

    def consistent(self) -> bool | None:
        if self._rest is _ABSURD or not self._rest:
            return not self._rest
        if self._cases:
            return True
        hard: list[Claim] = []
        for group in components(self._rest) if len(self._rest) > 1 else [self._rest]:
            answer = self._without_search(group)
            if answer is False:
                return False
            hard += group if answer is None else ()
        return not hard or self._search(hard)

    def allows(self, formula: Formula) -> bool | None:
        formula = simplify(formula, self._known)
        if isinstance(formula, bool):
            return formula
        if time.monotonic() > self._deadline:
            return None
        if self._rest and self._cases:
            is_open = False
            for known in self._cases:
                if (answer := simplify(formula, known)) is True:
                    return True
                is_open |= answer is not False
            if not is_open:
                return False
        claim = Claim(formula)
        group = [claim, *self._links.reach(claim.entries)] if self._rest else [claim]
        possible = self._without_search(group)
        return self._search(group) if possible is None else possible

    @cached_property
    def _links(self) -> Links[Claim]:
        return Links(self._rest)

    @cached_property
    def _cases(self) -> list[Ranges]:
        """The ranges in each reading of the scene, where there are very few and they say nothing else."""
        if (
            not all(claim.readings for claim in self._rest)
            or _count_readings(self._rest) > _VERY_FEW_READINGS
        ):
            return []
        found = list(cases(Case(self._known, self._rest), by_reading))
        return [] if any(rest for _, rest in found) else [known for known, _ in found]

    def _without_search(self, group: Sequence[Claim]) -> bool | None:
        if not any(claim.readings for claim in group):
            whole = group[0] if len(group) == 1 else Claim(all_of([claim.formula for claim in group]))
            return _plainly_possible(whole.formula) or self._at_the_ends(whole)
        if _count_readings(group) > FEW_READINGS:
            return None
        known = {each: self._known[each] for claim in group for each in claim.entries if each in self._known}
        for case in cases(Case(known, group), by_reading):
            if (answer := not case.rest or Z3Prover(self._deadline, *case).consistent()) is not False:
                return answer
        return False

    def _at_the_ends(self, claim: Claim) -> bool | None:
        """Tries each entry at the least value that the claim allows it, and then each at the greatest."""
        ranges = {entry: range_of(entry, self._known) for entry in claim.entries}
        if not narrow(ranges, [claim]) or (claim.ranges and simplify(claim.formula, ranges) is False):
            return False
        for end in (0, 1):
            point = {entry: (ends[end], ends[end]) for entry, ends in ranges.items()}
            is_finite = not any(isinstance(value, float) for value, _ in point.values())
            if is_finite and simplify(claim.formula, point) is True:
                return True
        return None

    def _search(self, claims: Sequence[Claim]) -> bool | None:
        smt = CountingSmt()
        return _ask([smt.script((claim.formula for claim in claims), self._known)], smt, self._deadline)


@dataclass(frozen=True)
class IncrementalProver:
    """For many questions that share large assumptions, which Z3 then reads only once."""

    deadline: float
    smt: CountingSmt = field(default_factory=CountingSmt)
    scripts: tuple[str, ...] = ("",)
    declared: frozenset[Entry] = frozenset()

    def given(self, claims: Iterable[Claim]) -> Prover:
        claims = list(claims)
        new = {entry: None for claim in claims for entry in claim.entries if entry not in self.declared}
        script = self.smt.declarations(new, {}) + self.smt.assertion(all_of(each.formula for each in claims))
        return replace(self, scripts=(*self.scripts, script), declared=self.declared.union(new))

    def consistent(self) -> bool | None:
        return _ask(self.scripts, self.smt, self.deadline)

    def allows(self, formula: Formula) -> bool | None:
        return self.given([Claim(formula)]).consistent()


def _count_readings(claims: Sequence[Claim]) -> int:
    return prod([len(claim.readings) or 1 for claim in claims])


def _ask(scripts: Sequence[str], smt: CountingSmt, deadline: float) -> bool | None:
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        return None
    from logicad_rules.provers.z3.session import satisfiable

    return satisfiable(scripts[-1], seconds, linear=smt.linear, after=scripts[:-1])


class _OutOfTime:
    """Substitution takes time too, and an explanation may ask for it once for each fact."""

    def given(self, claims: Iterable[Claim]) -> Prover:
        return self

    def consistent(self) -> None:
        return None

    def allows(self, formula: Formula) -> None:
        return None


def _plainly_possible(formula: Formula, truth: bool = True) -> bool:
    """Whether a simplified formula can have this truth, by its shape alone. False means it takes a search."""
    match formula:
        case Within():
            return _reaches_every_value(formula)
        case Not():
            return _plainly_possible(formula.operand, not truth)
        case And() | Or() if isinstance(formula, Or) == truth:
            return any(_plainly_possible(operand, truth) for operand in formula.operands)
        case And() | Or() | AtLeast():
            taken: set[Entry] = set()
            for each in formula.operands:
                if not (_plainly_possible(each, truth) and taken.isdisjoint(entries := entries_of(each))):
                    return False
                taken.update(entries)
            return True
    return False


def _reaches_every_value(atom: Within) -> bool:
    """If so, then an atom that the term's range does not settle can go either way."""
    match atom.term:
        case Entry():
            return True
        case Sum(terms, 0):
            if all(isinstance(term, Entry) and not term.sort.whole for _, term in terms):
                return True
            whole_ends = not isinstance(atom.low, Fraction) and not isinstance(atom.high, Fraction)
            return whole_ends and all(
                isinstance(term, Entry) and term.sort.whole and abs(k) == 1 for k, term in terms
            )
    return False
