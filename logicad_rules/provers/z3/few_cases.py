"""The repair of a few entries, found without a solver where no other is as small."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from logicad_rules.facts.readings import is_observable
from logicad_rules.language.numbers import INFINITY, Bound
from logicad_rules.provers.z3.one_change import MOST_OPTIONS, Values
from logicad_rules.theory.claims import Claim, assume
from logicad_rules.theory.evaluate import Range, Ranges, range_of
from logicad_rules.theory.formulas import Entry, Within, walk, within

# Past these, the optimiser is quicker.
_MOST_ENTRIES = 8
_MOST_STEPS = 40


class _TooHard(Exception):
    """It takes the optimiser to tell."""


class _Way(NamedTuple):
    """From one case of the facts to one of the rules. Any values in the ranges are as near as can be."""

    changed: tuple[Entry, ...]
    distance: Bound
    before: tuple[Range, ...]
    after: tuple[Range, ...]


def few_cases(facts: Sequence[Claim], rules: Sequence[Claim], deadline: float) -> list[tuple[Values, Values]]:
    """Like `nearest`, by going through the cases. Empty where they are many, or leave a choice."""
    entries = list({entry: None for rule in rules for entry in rule.entries})
    stated = {entry for fact in facts for entry in fact.entries if is_observable(entry)}
    if len(entries) > _MOST_ENTRIES or stated != set(entries):
        return []
    try:
        pairs = product(_cases(facts, deadline), _cases(rules, deadline))
        ways = {_way(entries, seen, wanted) for seen, wanted in pairs}
        fewest = min((len(way.changed) for way in ways), default=0)
        options = defaultdict(list)
        for way in ways:
            if len(way.changed) == fewest:
                options[way.changed if fewest == 1 else ()].append(way)
        return [_shortest(entries, each) for each in options.values()] if len(options) <= MOST_OPTIONS else []
    except _TooHard:
        return []


def _cases(claims: Sequence[Claim], deadline: float) -> Iterator[Ranges]:
    """Sets of ranges, which between them hold exactly the scenes that the claims allow."""
    pending = [assume({}, (), claims)]
    for state in pending:
        if len(pending) > _MOST_STEPS or time.monotonic() > deadline:
            raise _TooHard
        if state:
            known, rest = state
            if rest:
                pending += [assume(known, rest[1:], case) for case in _split(rest[0])]
            else:
                yield known


def _split(claim: Claim) -> list[list[Claim]]:
    if claim.ranges:
        return [[claim]]
    if claim.choices:
        # Each alternative takes a pass over the whole claim.
        if claim.readings > _MOST_STEPS:
            raise _TooHard
        return [[alternative] for alternative in claim.alternatives]
    for atom in walk(claim.formula):
        if isinstance(atom, Within) and isinstance(atom.term, Entry) and atom.term.sort.whole:
            sides = (-INFINITY, atom.low - 1), (atom.low, atom.high), (atom.high + 1, INFINITY)
            cuts = (within(atom.term, low, high) for low, high in sides if low < INFINITY)
            return [[Claim(cut), claim] for cut in cuts if cut]
    raise _TooHard


def _way(entries: Sequence[Entry], seen: Ranges, wanted: Ranges) -> _Way:
    changed, before, after = [], [], []
    distance: Bound = 0
    for entry in entries:
        old, new = range_of(entry, seen), range_of(entry, wanted)
        low, high = max(old[0], new[0]), min(old[1], new[1])
        if low <= high:
            old = new = low, high
        else:
            changed.append(entry)
            if not entry.sort.constants:
                distance += low - high
                old, new = ((high, high), (low, low)) if old < new else ((low, low), (high, high))
        before.append(old)
        after.append(new)
    return _Way(tuple(changed), distance, tuple(before), tuple(after))


def _shortest(entries: Sequence[Entry], ways: Sequence[_Way]) -> tuple[Values, Values]:
    least = min(way.distance for way in ways)
    way, *others = (way for way in ways if way.distance == least)
    if others:
        raise _TooHard
    return _values(entries, way.before), _values(entries, way.after)


def _values(entries: Sequence[Entry], ranges: Sequence[Range]) -> Values:
    values = {}
    for entry, (low, high) in zip(entries, ranges, strict=True):
        if low != high or isinstance(low, float):
            raise _TooHard
        values[entry] = low
    return values
