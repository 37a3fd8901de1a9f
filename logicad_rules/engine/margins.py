"""How far a scene is from the rules' limits: its score, and each value beside the limits that apply."""

import sys
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain
from math import isfinite
from typing import NamedTuple
from weakref import WeakKeyDictionary

from logicad_rules.engine.blame import blamed
from logicad_rules.engine.result import Measurement, Verdict
from logicad_rules.language.declarations import NUMBER
from logicad_rules.language.measures import MEASURES
from logicad_rules.language.numbers import INFINITY, Bound, lies_in, show
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.theory.entries import is_amount, is_measure
from logicad_rules.theory.evaluate import Ranges, range_of, simplify
from logicad_rules.theory.formulas import And, AtLeast, Formula, Not, Or, Sum, Within, entries_of, walk
from logicad_rules.theory.printing import show_range, show_term
from logicad_rules.theory.rewriting import linearised
from logicad_rules.theory.theory import Clause


class State(IntEnum):
    """From worst to best. A mismatch is of a kind, a relation or a count, and a miss is by degree."""

    MISMATCHED = 0
    MISSED = 1
    OPEN = 2
    KEPT = 3


class Standing(NamedTuple):
    """How a formula fares. `margin` is the least of the limits that apply, and infinite if none has one."""

    state: State
    margin: float
    measurements: Sequence[Measurement] = ()


# With nothing to show.
KEPT = Standing(State.KEPT, INFINITY)
_OPEN = Standing(State.OPEN, INFINITY)
_MISMATCHED = Standing(State.MISMATCHED, -1)


def assess(
    file: RuleFile, verdict: Verdict, standings: Sequence[Standing]
) -> tuple[float, tuple[Measurement, ...]]:
    """The score, which goes by the least margin alone, and the measurements."""
    states, margins, shown = zip(KEPT, *standings, strict=True)
    if verdict is Verdict.ANOMALOUS:
        # Where only the prover sees the fault, as in every reading of a doubt, it counts as a mismatch.
        score = 3 - 1 / (1 - (min(margins) if min(states) < State.OPEN else _MISMATCHED.margin))
    else:
        score = 0.99 / (1 + max(0, min(margins))) + (verdict is Verdict.UNKNOWN)
    if not any(shown):
        return round(score, 6), ()
    found = {(one.rule, one.term, one.limit): one for one in chain(*shown)}
    return round(score, 6), blamed(file, list(found.values()))


def standing(file: RuleFile, clause: Clause, known: Ranges) -> Standing:
    if (gauge := _GAUGES.get(clause)) is None:
        gauge = _GAUGES[clause] = _gauge(file, clause, clause.formula, True)
    return gauge.read(known)


class _Group(NamedTuple):
    """Holds if one of the `exemptions` does, or else if `needed` of the `operands` do."""

    exemptions: Sequence["_Gauge"]
    needed: int
    operands: Sequence["_Gauge"]

    def state(self, known: Ranges) -> State:
        return self.read(known).state

    def read(self, known: Ranges) -> Standing:
        exempt = State.MISSED
        for each in self.exemptions:
            exempt = max(exempt, each.state(known))
        if exempt is State.KEPT or self.needed == 0:
            return KEPT
        if self.needed > len(self.operands):
            return _MISMATCHED
        if len(self.operands) == 1 and exempt is State.MISSED:
            return self.operands[0].read(known)
        standings = applying = [each.read(known) for each in self.operands]
        if has_choice := self.needed < len(standings):
            applying = sorted(standings, key=lambda each: each[:2], reverse=True)[: self.needed]
        states, margins, shown = zip(*applying, strict=True)
        state, margin = min(states), min(margins)
        if exempt is State.OPEN and state is not State.KEPT:
            return _OPEN
        if has_choice and self.needed > 1:
            # Of many like things, each that is kept is shown, and each that is not where too few are.
            shown = tuple(
                each.measurements for each in standings if state < State.OPEN or each.state is State.KEPT
            )
        found = [*chain(*shown)]
        if has_choice and state is State.MISMATCHED:
            # No alternative is for such a product, so the limits that they set on its sizes do not apply.
            found = [each for each in found if each.entries[0].sort.whole]
        return Standing(state, margin, found) if found or (state, margin) != KEPT[:2] else KEPT


class _Limit:
    """That a term lies `inside` a range, or outside it."""

    def __init__(self, file: RuleFile, clause: Clause, atom: Within, inside: bool) -> None:
        self._rule, self._atom, self._inside = clause.rule.name, atom, inside
        self._entries = entries = entries_of(atom)
        measured = [entry for entry in entries if is_measure(file, entry)]
        # In `top_edge(juice) - top_edge(mouth)`, the first is the subject and the others are its datum.
        self._subject = next((entry for entry in measured if entry.arguments), entries[0])
        self._whole = all(entry.sort.whole for entry in entries)
        self._is_count = len(measured) == len(entries) and self._whole
        self._is_amount = any(map(is_amount, entries))

        # An end that no value can pass, as in `gap(a, b) in 0 .. 6`, is no limit.
        low, high = atom.low, atom.high
        scales = {entry: scale for entry in measured if (scale := MEASURES[entry.predicate].scale)}
        if low < high or not inside:
            least, most = range_of(atom.term, scales)
            if low <= least and high < most:
                low = -INFINITY
            elif least < low and most <= high:
                high = INFINITY
        self._ends = low, high
        self._low, self._high = _float(low), _float(high)
        if self._is_count:
            self._size = 1.0
        elif low == -INFINITY or high == INFINITY:
            self._size = abs(self._high if low == -INFINITY else self._low)
        else:
            self._size = self._high / 2 - self._low / 2 or abs(self._low)

        # A count or an exact value that holds cannot drift, and one that fails picks another alternative.
        self._is_discrete = self._is_count or (self._whole and low == high)
        self._drifts = not self._is_count and atom.low < atom.high
        self._shown = all(map(is_amount, entries)) and (bool(measured) or not self._whole)
        # Beside other measures, a count only says that those are defined.
        is_presence = self._is_count and not all(entry.sort is NUMBER for entry in clause.entries)
        self._shown_if_kept = self._shown and not is_presence and (inside or atom.low < atom.high)

    def state(self, known: Ranges) -> State:
        """For an exemption, of which the kind of failure does not matter."""
        holds = simplify(self._atom, known)
        return (
            State.OPEN
            if not isinstance(holds, bool)
            else State.KEPT
            if holds == self._inside
            else State.MISSED
        )

    def read(self, known: Ranges) -> Standing:
        atom = self._atom
        least, most = range_of(atom.term, known)
        is_within = lies_in(least, atom.low, atom.high) and (least is most or most <= atom.high)
        if not (is_within or least is most or most < atom.low or atom.high < least):
            return Standing(State.OPEN, 0) if self._drifts and most < INFINITY else _OPEN
        ok = is_within == self._inside
        if not self._is_amount or (ok and not self._drifts and not self._shown_if_kept):
            return KEPT if ok else _MISMATCHED
        value = _float(least)
        margin = self._margin(value, value if least is most else _float(most), ok, known)
        state = State.KEPT if ok else State.MISMATCHED if self._is_discrete else State.MISSED
        if (least is not most and least != most) or not (self._shown_if_kept if ok else self._shown):
            return Standing(state, margin)
        term, limit, low, high = self._words
        fault = (None, None) if ok else (self._subject, self._change(known))
        shown = Measurement(self._rule, term, value, limit, low, high, ok, self._entries, margin, *fault)
        return Standing(state, margin, (shown,))

    def _margin(self, least: float, most: float, ok: bool, known: Ranges) -> float:
        """The distance to the nearer end as a share of the limit's size, below zero if it is missed."""
        if ok and not self._drifts:
            return INFINITY
        low, high = self._low, self._high
        distance = min(abs(least - low), abs(least - high))
        if least != most:
            distance = min(
                [abs(value - end) for end in (low, high) if isfinite(end) for value in (least, most)]
            )
        # A whole number on an end of the range is still a step from the other side.
        distance += self._whole and ok == self._inside
        return (distance if ok else -distance) / (self._size or self._other_side(known) or 1)

    def _other_side(self, known: Ranges) -> float:
        """The size of a limit such as `a >= 0.8 * b`, which has no number of its own."""
        terms = self._atom.term.terms if isinstance(self._atom.term, Sum) else ()
        other = Sum(tuple((k, term) for k, term in terms if (k > 0) != (terms[0][0] > 0)), 0)
        return min(abs(_float(end)) for end in range_of(other, known))

    def _change(self, known: Ranges) -> float | None:
        """What brings the subject alone to the nearest end."""
        subject = self._subject
        value, most = range_of(subject, known)
        others = {entry: range_of(entry, known) for entry in self._entries if entry != subject}
        changes = [
            _float(end - value)
            for node in walk(simplify(linearised(self._atom), others))
            if isinstance(node, Within) and node.term == subject and value == most
            for end in (node.low, node.high)
            if not isinstance(end, float) and end != value
        ]
        return min(changes, key=abs, default=None)

    @cached_property
    def _words(self) -> tuple[str, str, float | None, float | None]:
        low, high = self._ends
        ends = [None if isinstance(end, float) else _float(end) for end in self._ends]
        if self._inside:
            limit = show_range(low, high)
        elif None in ends:
            limit = f"> {show(high)}" if ends[0] is None else f"< {show(low)}"
            ends.reverse()
        else:
            limit = f"!= {show(low)}" if low == high else f"not {show_range(low, high)}"
            ends = [None, None]
        return show_term(self._atom.term), limit, ends[0], ends[1]


_Gauge = _Group | _Limit
_GAUGES: WeakKeyDictionary[Clause, _Gauge] = WeakKeyDictionary()


def _gauge(file: RuleFile, clause: Clause, formula: Formula, positive: bool) -> _Gauge:
    """The formula or its negation, in negation normal form, with all that no scene changes worked out."""
    match formula:
        case Within():
            return _Limit(file, clause, formula, positive)
        case Not(operand):
            return _gauge(file, clause, operand, not positive)
        case And(operands) | Or(operands) | AtLeast(_, operands):
            gauges = [_gauge(file, clause, operand, positive) for operand in operands]
            if isinstance(formula, Or) and positive:
                return _Group(gauges[: formula.conditions], 1, gauges[formula.conditions :])
            needed = len(gauges) if isinstance(formula, And) else getattr(formula, "count", 1)
            return _Group((), needed if positive else len(gauges) - needed + 1, gauges)
    return _Group((), int(formula != positive), ())


def _float(value: Bound) -> float:
    try:
        return float(value)
    except OverflowError:
        return sys.float_info.max if value > 0 else -sys.float_info.max
