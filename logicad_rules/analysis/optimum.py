"""Values from Z3's models. They depend on the question alone: not on earlier ones, nor on the clock."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from logicad_rules.analysis.proving import Undecided
from logicad_rules.language.declarations import NUMBER, REAL
from logicad_rules.language.numbers import Number
from logicad_rules.provers.z3.counting import CountingSmt
from logicad_rules.provers.z3.smt import Smt, numeral
from logicad_rules.theory.evaluate import Ranges, range_of
from logicad_rules.theory.formulas import Entry, Formula

Values = dict[Entry, Number]

# Z3's own count of its work, about a second's worth. Past it, a small scene will do for the smallest.
_OPTIMISER_STEPS = 3_000_000
# With more entries than this, a step takes longer, so there are fewer.
_MANY_ENTRIES = 50


@dataclass(frozen=True)
class _Question:
    """A script names no entry, so formulas of the same shape are one question."""

    script: str
    whole: tuple[bool, ...]
    engine: str
    deadline: float = field(compare=False)


def solution(formula: Formula, known: Ranges, deadline: float) -> Values:
    """Any values that make a possible formula true."""
    smt = CountingSmt()
    script = smt.script([formula], known)
    found = _ask(smt, script, "SimpleSolver" if smt.linear else "Solver", deadline)
    if found is None:
        raise Undecided("the solver gave up, or found no values that facts can state")
    return found


def optimum(
    formula: Formula, known: Ranges, origin: Mapping[Entry, Number], deadline: float
) -> Values | None:
    """Values that leave the `origin` in the fewest entries, and then by the least in the whole ones.

    Where the first aim is too hard, the second serves alone. None if the optimiser gives up on that too.
    """
    smt = CountingSmt()
    script = smt.script([formula], known)
    if not smt.linear:
        return None
    fewest, distances, only_steps = "", [], True
    for entry, name in smt.names.items():
        (low, high), start = range_of(entry, known), origin.get(entry)
        if start is None:
            continue
        if low <= start <= high:
            fewest += f"(assert-soft (= {name} {numeral(start)}))"
        is_amount = entry.sort.whole and not entry.sort.constants
        if is_amount:
            distances.append(name if start <= low else f"(abs (- {name} {numeral(start)}))")
        only_steps &= is_amount and high - low <= 1
    least = f"(minimize (+ 0 {' '.join(distances)}))" if distances else ""
    # Where each entry can move by one at most, both aims are the same, and the second is far quicker.
    aims = [least] if only_steps else filter(None, [fewest + least, fewest and least])
    return next(filter(None, (_ask(smt, script + aim, "Optimize", deadline) for aim in aims)), None)


def _ask(smt: Smt, script: str, engine: str, deadline: float) -> Values | None:
    found = _model(_Question(script, tuple(entry.sort.whole for entry in smt.names), engine, deadline))
    return None if found is None else dict(zip(smt.names, found, strict=True))


@lru_cache(256)
def _model(question: _Question) -> tuple[Number, ...] | None:
    """A time-out is raised, so it is never remembered."""
    import z3

    from logicad_rules.provers.z3.nearest import values
    from logicad_rules.provers.z3.session import milliseconds

    # In a context of its own, a model cannot depend on earlier questions.
    solver = getattr(z3, question.engine)(ctx=z3.Context())
    solver.set(timeout=milliseconds(question.deadline - time.monotonic()) + 1)
    if question.engine == "Optimize":
        solver.set(rlimit=_OPTIMISER_STEPS * _MANY_ENTRIES // max(_MANY_ENTRIES, len(question.whole)))
    solver.from_string(question.script)
    if solver.check() != z3.sat:
        if time.monotonic() >= question.deadline:
            raise Undecided
        return None
    smt = Smt()
    for place, whole in enumerate(question.whole):
        smt.term(Entry(str(place), (), NUMBER if whole else REAL))
    found = values(solver.model(), smt)
    return None if found is None else tuple(found.values())
