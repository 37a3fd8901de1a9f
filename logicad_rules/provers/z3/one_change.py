"""The commonest repair, found without a solver: one entry gets another value."""

import time
from collections.abc import Sequence

from logicad_rules.language.numbers import Bound, Number
from logicad_rules.theory.claims import Claim, narrow
from logicad_rules.theory.evaluate import Range, range_of, simplify
from logicad_rules.theory.formulas import Entry, Formula, Not, Within, all_of, entries_of, walk

Values = dict[Entry, Number]

MOST_OPTIONS = 3


def one_change(
    facts: Sequence[Claim], rules: Sequence[Claim], deadline: float
) -> list[tuple[Values, Values]]:
    """Like `nearest`, for facts that only give ranges. Empty where it takes the optimiser to tell."""
    known: dict[Entry, Range] = {}
    if any(fact.rest for fact in facts) or not narrow(known, facts):
        return []
    refuted = [rule for rule in rules if simplify(rule.formula, known) is False]
    everything = all_of(rule.formula for rule in rules)
    before = {
        entry: _clamp(0, range_of(entry, known)) for claim in (*facts, *rules) for entry in claim.entries
    }
    pairs: list[tuple[Values, Values]] = []
    for entry in refuted[0].entries if refuted else ():
        if entry in known and len(pairs) < MOST_OPTIONS and all(entry in rule.entries for rule in refuted):
            if time.monotonic() > deadline:
                break
            needed = simplify(
                everything, {other: values for other, values in known.items() if other != entry}
            )
            if needed is False:
                continue
            value = _nearest_value(entry, known[entry], needed)
            if value is None:
                return []
            pairs.append(({**before, entry: _clamp(value, known[entry])}, {**before, entry: value}))
    return pairs


def _nearest_value(entry: Entry, now: Range, needed: Formula) -> Number | None:
    """If the formula only compares this entry with numbers, the nearest value is at or beside one."""
    nodes = list(walk(needed))
    atoms = [node for node in nodes if isinstance(node, Within)]
    has_open_end = not entry.sort.whole and any(isinstance(node, Not) for node in nodes)
    if has_open_end or entries_of(needed) != (entry,) or any(atom.term != entry for atom in atoms):
        return None
    ends = {end for atom in atoms for end in (atom.low, atom.high) if not isinstance(end, float)}
    near = {end + step for end in ends for step in (-1, 0, 1)}
    allowed = [each for each in near if entry.sort.admits(each) and simplify(needed, {entry: (each, each)})]
    return min(allowed, key=lambda each: (max(now[0] - each, each - now[1]), each), default=None)


def _clamp(value: Number, ends: tuple[Bound, Bound]) -> Number:
    clamped = min(max(value, ends[0]), ends[1])
    assert not isinstance(clamped, float)
    return clamped
