"""From good photos' measures to findings, and to the photos that are unlike the rest."""

import math
from collections.abc import Sequence
from dataclasses import replace

from logicad_rules.learning.appearance import find_appearance
from logicad_rules.learning.counts import find_counts
from logicad_rules.learning.findings import Findings
from logicad_rules.learning.kinds import find_kinds
from logicad_rules.learning.limits import find_limits
from logicad_rules.learning.samples import FEWEST, Table

# With this many, a limit is about a quarter wider than endless photos would make it.
_ENOUGH = 20
# Each relies on those before it.
_STEPS = (find_counts, find_kinds, find_limits, find_appearance)


def find(table: Table) -> Findings:
    """It stops at the first step that finds an odd photo, which none does in a table without exceptions."""
    findings = Findings(notes=_too_few(len(table.samples)))
    for step in _STEPS:
        if not findings.odd:
            step(table, findings)
    return findings


def screen(table: Table) -> tuple[dict[str, str], list[str]]:
    """The odd photos with their reasons, and notes on those that are too many to leave out."""
    photos = len(table.samples)
    # A tenth of the photos may be odd in one way, and a quarter in all.
    spare = photos // 4 if photos >= FEWEST else 0
    table = replace(table, exceptions=min(spare, math.ceil(photos / 10)))
    odd: dict[str, str] = {}
    while named := find(table).odd:
        # The oddest go first, as they can make others seem odd.
        most = max(map(len, named.values()))
        found = {name: _reasons(ways) for name, ways in named.items() if 2 * len(ways) >= most}
        if len(odd) + len(found) > spare:
            return odd, [
                f"`{name}` is unlike the rest, but so are too many to leave them out: {reasons}"
                for name, reasons in found.items()
            ]
        odd |= found
        table = replace(table, samples=[each for each in table.samples if each.name not in odd])
    return odd, []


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
