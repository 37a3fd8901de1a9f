"""How far a scene is from the rules' limits: its score, and each measure beside its limit."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logicad_rules.engine.result import Measurement, Verdict
from logicad_rules.language.declarations import TRUTH
from logicad_rules.language.numbers import INFINITY, Bound, show
from logicad_rules.theory.entries import is_measure
from logicad_rules.theory.evaluate import Ranges, range_of
from logicad_rules.theory.formulas import And, AtLeast, Entry, Formula, Not, Or, Within, entries_of
from logicad_rules.theory.printing import show_range, show_term
from logicad_rules.theory.theory import Clause, Theory


def score(verdict: Verdict, clauses: Sequence[Clause], known: Ranges) -> float:
    margins = [_margin(clause.formula, known) for clause in clauses]
    if verdict is Verdict.ANOMALOUS:
        return round(3 - 1 / (1 - sum(margin for margin in margins if margin < 0)), 6)
    nearness = 0.99 / (1 + max(0, min(margins, default=1)))
    return round(nearness + (verdict is Verdict.UNKNOWN), 6)


def _margin(formula: Formula, known: Ranges) -> float:
    """How safely the formula holds or, below zero, how far it fails, relative to the size of the limit."""
    match formula:
        case Within():
            term, low, high = formula.term, formula.low, formula.high
            least, most = range_of(term, known)
            if isinstance(term, Entry) and term.sort.constants:
                return 0 if least != most else 1 if least == low else -1
            least, most, low, high = _float(least), _float(most), _float(low), _float(high)
            if low == -INFINITY or high == INFINITY:
                size = abs(high if low == -INFINITY else low)
            else:
                size = (high - low) / 2 or abs(low)
            if most < low or high < least:
                return -max(low - most, least - high) / (size or 1)
            if least < low or high < most:
                return 0
            if low == high:
                return 1
            # A count on its limit is still a whole step from failing.
            step = isinstance(term, Entry) and term.sort.whole
            room = min(
                least - low if low > -INFINITY else INFINITY, high - most if high < INFINITY else INFINITY
            )
            return (room + step) / (size or 1)
        case And():
            return min([_margin(operand, known) for operand in formula.operands])
        case Or():
            return max([_margin(operand, known) for operand in formula.operands])
        case Not():
            return -_margin(formula.operand, known)
        case AtLeast(count, operands):
            return sorted(_margin(operand, known) for operand in operands)[-count]
    return INFINITY if formula else -1


def _float(value: Bound) -> float:
    try:
        return float(value)
    except OverflowError:
        return sys.float_info.max if value > 0 else -sys.float_info.max


class _Gauge(NamedTuple):
    clause: Clause
    atom: Within
    inside: bool
    # False for the presence of a part, which the clause's other measures imply.
    telling: bool
    blank: Measurement


class Gauges:
    """The comparisons that the rules make on measures."""

    def __init__(self, theory: Theory) -> None:
        self._gauges = [gauge for clause in theory.clauses for gauge in _gauges(theory, clause)]

    def read(self, known: Ranges, failed: Sequence[Clause]) -> tuple[Measurement, ...]:
        """Each limit that is kept, and every limit missed in a clause that did not hold."""
        failing = set(failed)
        measurements = {}
        for clause, atom, inside, telling, blank in self._gauges:
            value, most = range_of(atom.term, known)
            if value == most:
                ok = (atom.low <= value <= atom.high) == inside
                if telling if ok else clause in failing:
                    rule, term, limit = blank.rule, blank.term, blank.limit
                    measurements[rule, term, limit] = Measurement(
                        rule, term, _float(value), limit, blank.low, blank.high, ok, blank.entries
                    )
        return tuple(measurements.values())


def _gauges(theory: Theory, clause: Clause) -> Iterator[_Gauge]:
    if not any(is_measure(theory.file, entry) for entry in clause.entries):
        return
    only_counts = all(entry.predicate in ("count", "count_in") for entry in clause.entries)
    for atom, inside in dict.fromkeys(_atoms(clause.formula, True)):
        entries = entries_of(atom)
        if any(entry.sort.constants or entry.sort is TRUTH for entry in entries):
            continue
        is_presence = isinstance(atom.term, Entry) and atom.term.predicate == "count" and not only_counts
        if is_presence and not inside:
            # In `count(p) = 1 -> …` the count is a condition, and no limit.
            continue
        low, high, limit = _limit(atom, inside)
        blank = Measurement(clause.rule.name, show_term(atom.term), 0, limit, low, high, True, entries)
        yield _Gauge(clause, atom, inside, not is_presence, blank)


def _atoms(formula: Formula, inside: bool) -> Iterator[tuple[Within, bool]]:
    match formula:
        case Within():
            yield formula, inside
        case Not(operand):
            yield from _atoms(operand, not inside)
        case And(operands) | Or(operands) | AtLeast(_, operands):
            for operand in operands:
                yield from _atoms(operand, inside)


def _limit(atom: Within, inside: bool) -> tuple[float | None, float | None, str]:
    low, high = (None if isinstance(end, float) else _float(end) for end in (atom.low, atom.high))
    if inside:
        return low, high, show_range(atom.low, atom.high)
    if low is None or high is None:
        return high, low, f"> {show(atom.high)}" if low is None else f"< {show(atom.low)}"
    return None, None, f"!= {show(atom.low)}" if low == high else f"not {show_range(atom.low, atom.high)}"
