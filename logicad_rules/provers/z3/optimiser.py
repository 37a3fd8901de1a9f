"""The nearest satisfying assignment as MaxSMT, for Z3's optimiser."""

import time
from collections.abc import Iterable, Mapping

from logicad_rules.language.declarations import TRUTH
from logicad_rules.language.numbers import Number
from logicad_rules.provers.z3.counting import CountingSmt
from logicad_rules.theory.entries import is_amount
from logicad_rules.theory.evaluate import Ranges, range_of
from logicad_rules.theory.formulas import Entry, Formula

# Z3's own count of its work, about a second's worth. With more entries, a step takes longer.
_STEPS = 3_000_000
_MANY_ENTRIES = 50


class Optimiser:
    """`ranges` has every entry. The wish for one is a number, or the value of another entry."""

    def __init__(self, formula: Formula, ranges: Ranges, wishes: Mapping[Entry, Number | Entry]) -> None:
        self._ranges, self._wishes = ranges, wishes
        self._smt = smt = CountingSmt()
        self._names = {entry: smt.term(entry) for entry in ranges}
        self._script = smt.script([formula], ranges)
        # Otherwise it finds the fewest changes, but not the least distance.
        self.is_linear = smt.linear

    def solve(self, deadline: float, *, roughly: bool) -> dict[Entry, Number] | None:
        from logicad_rules.provers.z3.session import model

        names, linear = self._names, self.is_linear
        steps = _STEPS * _MANY_ENTRIES // max(_MANY_ENTRIES, len(names)) if linear else 0
        for aim in self._aims(roughly):
            if (seconds := deadline - time.monotonic()) <= 0:
                break
            values = model(
                self._script + aim, names, seconds, linear=linear, optimiser_steps=steps * bool(aim)
            )
            if values is not None:
                return values
        return None

    def _aims(self, roughly: bool) -> Iterable[str]:
        """Objectives to try in turn."""
        smt = self._smt
        kept, declarations, distances, only_steps = [], "", ["", ""], True
        for entry, wish in self._wishes.items():
            (low, high), (least, most) = self._ranges[entry], range_of(wish, self._ranges)
            new, old = smt.term(entry), smt.term(wish)
            if low <= most and least <= high:
                kept.append(f"(= {new} {old})")
            if not is_amount(entry) and entry.sort is not TRUTH:
                distance = f"(ite (= {new} {old}) 0 1)"
            elif most <= low or high <= least:
                distance = f"(- {new} {old})" if most <= low else f"(- {old} {new})"
            else:
                # Unlike `abs`, this needs no case split.
                distance = f"d{new}"
                declarations += f"(declare-const {distance} {'Int' if entry.sort.whole else 'Real'})"
                declarations += f"(assert (<= (- {distance}) (- {new} {old}) {distance}))"
            distances[not entry.sort.whole] += f" {distance}"
            only_steps &= entry.sort.whole and high - low <= 1
        if not smt.linear:
            # The optimiser gives up on products of unknowns.
            return [f"(assert ((_ at-least {n}) {' '.join(kept)}))" for n in range(len(kept), 0, -1)] + [""]
        shortest = declarations + "".join(f"(minimize (+ 0{each}))" for each in distances if each)
        # Where each entry can move by one at most, the least distance has the fewest changes.
        fewest = "" if only_steps else "".join(f"(assert-soft {each})" for each in kept)
        return dict.fromkeys([fewest + shortest, *[shortest, ""] * roughly])
