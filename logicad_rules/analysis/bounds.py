"""Bounded checking: for how many instances of each part the rules are written out."""

from collections.abc import Iterator, Mapping

from logicad_rules.analysis.proving import Undecided
from logicad_rules.analysis.region import Region
from logicad_rules.analysis.subformulas import nodes
from logicad_rules.errors import LogicadError
from logicad_rules.language.numbers import INFINITY
from logicad_rules.language.syntax import Call, Numeral, Operation, Quantified
from logicad_rules.language.words import normalise
from logicad_rules.theory.entries import count_of
from logicad_rules.theory.formulas import Within, walk, within
from logicad_rules.theory.theory import Theory

_FEWEST = 3
# Past this, the bounds grow only until some scene passes.
_MOST_ENTRIES = 300


def written_out(*theories: Theory, deadline: float) -> list[Theory]:
    """With equal bounds: high enough for a scene to pass and, if affordable, past each named count."""
    bounds = {part: _FEWEST for theory in theories for part in theory.bounds}
    wanted = {part: 1 + max(n for each in theories for n in _counts(each, part)) for part in bounds}
    while True:
        try:
            bounded = [theory.up_to(bounds) for theory in theories]
        except LogicadError as error:
            raise Undecided(str(error)) from None
        grown = {part: max(most, min(2 * most, wanted[part])) for part, most in bounds.items()}
        is_enough = grown == bounds or any(len(each.entries) > _MOST_ENTRIES for each in bounded)
        if is_enough and not any(_is_too_few(each, deadline) for each in bounded if each.bounds):
            return bounded
        bounds = {part: 2 * most for part, most in bounds.items()} if grown == bounds else grown


def exceeded(theory: Theory, bounds: Mapping[str, int], deadline: float) -> dict[str, int]:
    """The bounds that a passing scene may be beyond. With none, a bounded proof is a whole one."""
    normal = [clause.formula for clause in theory.clauses]
    return {
        part: most
        for part, most in bounds.items()
        if Region([*normal, within(count_of(part), most + 1, INFINITY)]).possible(deadline)
    }


def up_to(bounds: Mapping[str, int]) -> str:
    """What to append to a claim that is proved within these bounds."""
    counts = " and ".join(f"{most} instances of `{part}`" for part, most in bounds.items())
    return counts and f", for up to {counts}"


def _is_too_few(theory: Theory, deadline: float) -> bool:
    normal = [clause.formula for clause in theory.clauses]
    passes_within = Region([*normal, theory.within_bounds]).possible(deadline)
    return not passes_within and Region(normal).possible(deadline)


def _counts(theory: Theory, part: str) -> Iterator[int]:
    """The numbers in `count(pin) <= 9`, `at_most 9 p in pin` and `index(p) > 9`."""
    yield 0
    for clause in (*theory.clauses, *(each for clauses in theory.properties.values() for each in clauses)):
        for atom in walk(clause.formula):
            if isinstance(atom, Within) and atom.term == count_of(part):
                yield from (end for end in (atom.low, atom.high) if isinstance(end, int))
    for rule in (*theory.file.rules, *theory.file.properties):
        for node in nodes(rule.formula) if rule.formula else ():
            match node:
                case Quantified(count=Numeral(value), domain=domain) if not isinstance(domain, tuple):
                    yield int(value)
                case Operation(operands=sides) if any(
                    isinstance(side, Call) and normalise(side.name.text) == "index" for side in sides
                ):
                    yield from (int(side.value) for side in sides if isinstance(side, Numeral))
