"""From good photos' measures to findings, with the photos that are unlike the rest left out."""

from collections.abc import Sequence
from dataclasses import replace

from logicad_rules.language.measures import SHIFTS
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.learning.counts import find_counts
from logicad_rules.learning.findings import Findings
from logicad_rules.learning.kinds import find_kinds
from logicad_rules.learning.limits import find_limits
from logicad_rules.learning.samples import FEWEST, Sample, Table

# With this many, a limit is about a quarter wider than endless photos would make it.
_ENOUGH = 20
# The measures that findings can be about.
MEASURES = frozenset(
    {"count", "count_in", "area", "area_in", "kind", "mixed", "length", "breadth", "angle", "gap", "contact"}
    | {"center_x", "center_y", "left_edge", "right_edge", "top_edge", "bottom_edge", "brightness"}
    | {"thinnest", "thickest", *SHIFTS}
)


def learn(file: RuleFile, samples: Sequence[Sample], side: float) -> tuple[Findings, int]:
    """The findings, and how many photos they rest on. `side` is as in `Table`."""
    # One photo in six may be odd in one way, and one in four in all.
    spare = len(samples) // 4 if len(samples) >= FEWEST else 0
    table = Table(file, samples, side, min(spare, max(1, len(samples) // 6)))
    odd: dict[str, list[str]] = {}
    notes = []
    while (findings := _find(table)).odd:
        if len(odd) + len(findings.odd) > spare:
            notes += [
                f"`{name}` is unlike the rest, but so are too many to leave them out: {_reasons(ways)}"
                for name, ways in findings.odd.items()
            ]
            table = replace(table, exceptions=0)
        else:
            odd |= findings.odd
            table = replace(table, samples=[each for each in samples if each.name not in odd])
    left_out = [
        f"left out `{name}`, which is unlike the rest: {_reasons(ways)}" for name, ways in odd.items()
    ]
    findings.odd.update(odd)
    findings.notes[:0] = [*_too_few(len(table.samples)), *left_out, *notes]
    return findings, len(table.samples)


def _find(table: Table) -> Findings:
    """Each step relies on those before it, so it stops at the first that finds an odd photo."""
    findings = Findings()
    for step in (find_counts, find_kinds, find_limits):
        if not findings.odd:
            step(table, findings)
    return findings


def _reasons(ways: Sequence[str]) -> str:
    return "; ".join(ways[:3]) + (f"; and {len(ways) - 3} more" if len(ways) > 3 else "")


def _too_few(photos: int) -> list[str]:
    if photos < FEWEST:
        return [
            f"too few photos: from {photos}, only counts are learned, so wrong kinds, sizes and places "
            f"will pass; those need {FEWEST} different photos, and better {_ENOUGH}"
        ]
    if photos < _ENOUGH:
        return [f"with only {photos} photos the limits are wide, and may miss faults: give {_ENOUGH} or more"]
    return []
