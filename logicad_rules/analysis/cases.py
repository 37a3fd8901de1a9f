"""The distinct ways to be normal."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from logicad_rules.analysis.component import Knot
from logicad_rules.analysis.proving import decided
from logicad_rules.analysis.region import Region
from logicad_rules.language.numbers import INFINITY
from logicad_rules.theory.claims import Claim
from logicad_rules.theory.evaluate import Range, Ranges, range_of, simplify
from logicad_rules.theory.formulas import Entry, Formula, Within, all_of, conjuncts, walk, within
from logicad_rules.theory.printing import show_formula
from logicad_rules.theory.theory import Theory

MOST_WAYS = 20


@dataclass(frozen=True)
class Choice:
    """Ways that exclude each other. Unless it is `complete`, there are more."""

    ways: tuple[Formula, ...]
    complete: bool


@dataclass(frozen=True)
class Ways:
    """A scene passes if it keeps all that holds `always`, and takes one way of each choice."""

    always: tuple[Formula, ...]
    choices: tuple[Choice, ...]

    def __str__(self) -> str:
        sections = [("always", self.always, True)] * bool(self.always)
        sections += [("one of", choice.ways, choice.complete) for choice in self.choices]
        return "\n".join(
            line
            for title, formulas, complete in sections
            for line in (
                title,
                *(f"    {show_formula(each)}" for each in formulas),
                *["    …"] * (not complete),
            )
        )


def ways(theory: Theory, seconds: float) -> Ways:
    """The rules must not contradict each other."""
    deadline = time.monotonic() + seconds
    region = Region(clause.formula for clause in theory.clauses)
    always = [within(entry, *ends) for entry, ends in region.ranges.items()]
    choices = []
    for knot in region.knots:
        found = tuple(islice(_ways(knot, deadline), MOST_WAYS + 1))
        if len(found) == 1:
            always += conjuncts(found[0])
        else:
            choices.append(Choice(found[:MOST_WAYS], len(found) <= MOST_WAYS))
    return Ways(tuple(always), tuple(choices))


def _ways(knot: Knot, deadline: float) -> Iterator[Formula]:
    """Cases are split on counts, relations and kinds, until only sums and limits on real values are left."""
    prover = knot.prover(deadline)
    pending: list[tuple[dict[Entry, Range], Formula]] = [({}, knot.formula)]
    while pending:
        chosen, rest = pending.pop()
        known = {**knot.known, **chosen}
        rest = simplify(rest, known)
        case = all_of(within(entry, *ends) for entry, ends in chosen.items())
        if rest is False or not decided(prover.given([Claim(case)]).consistent()):
            continue
        if cases := _cases(rest, known):
            pending += (({**chosen, entry: ends}, rest) for entry, ends in reversed(cases))
        else:
            yield all_of([case, rest])


def _cases(formula: Formula, known: Ranges) -> list[tuple[Entry, Range]]:
    """The values below, inside and above the first range that the formula tests a whole entry for."""
    for node in walk(formula):
        match node:
            case Within(Entry() as entry, low, high) if entry.sort.whole:
                least, most = range_of(entry, known)
                if entry.sort.constants:
                    return [(entry, (index, index)) for index in range(int(least), int(most) + 1)]
                pieces = [(least, low - 1), (max(least, low), min(most, high)), (high + 1, most)]
                return [(entry, ends) for ends in pieces if ends[0] <= ends[1] and ends[0] != INFINITY]
    return []
