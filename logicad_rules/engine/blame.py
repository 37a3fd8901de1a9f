"""Which of two instances is at fault, where a limit on their difference is missed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from logicad_rules.engine.result import Measurement
from logicad_rules.language.rule_file import RuleFile


def blamed(file: RuleFile, measurements: Sequence[Measurement]) -> tuple[Measurement, ...]:
    """It is the one that misses more such limits or, if they miss as many, keeps fewer."""
    suspects = {entry for each in measurements if not each.ok for entry in each.entries}
    if not suspects:
        return tuple(measurements)
    near = (each for each in measurements if not suspects.isdisjoint(each.entries))
    pairs = {id(each): each for each in near if _is_between_peers(file, each)}
    outcomes = Counter((entry, each.ok) for each in pairs.values() for entry in each.entries)

    def reconsidered(one: Measurement) -> Measurement:
        if one.ok:
            return one
        worst = max(one.entries, key=lambda entry: (outcomes[entry, False], -outcomes[entry, True]))
        if worst == one.at_fault:
            return one
        return replace(one, at_fault=worst, change=one.change and -one.change)

    return tuple(reconsidered(each) if id(each) in pairs else each for each in measurements)


def _is_between_peers(file: RuleFile, measurement: Measurement) -> bool:
    if len(measurement.entries) != 2:
        return False
    a, b = measurement.entries
    parts = [[*map(file.part_of, entry.arguments)] for entry in (a, b)]
    is_difference = measurement.term in (f"{a} - {b}", f"abs({a} - {b})")
    return is_difference and a.predicate == b.predicate and parts[0] == parts[1]
