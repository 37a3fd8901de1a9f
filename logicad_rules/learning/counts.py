"""How many there are of each part, in all and in each zone, and how much of what is foreign or a defect."""

from collections import Counter
from math import inf

from logicad_rules.language.declarations import Part, Zone
from logicad_rules.language.diagnostics import listing
from logicad_rules.language.measures import FOREIGN
from logicad_rules.learning.findings import Findings, Heading, spoken
from logicad_rules.learning.samples import Sample, Table
from logicad_rules.learning.spread import rounded, seen
from logicad_rules.learning.terms import ForAll, Measured, Range, of

# A single instance belongs to a zone if this share of it lies there. Across a border, its side is chance.
_WELL_INSIDE = 0.8
# Stray regions on good photos have a long tail of sizes, so their limit is this many times the largest.
_STRAY_MARGIN = 2
# A defect counts from this share of the least one that is marked.
_LEAST_DEFECT = 0.1


def find_counts(table: Table, findings: Findings) -> None:
    for part in table.file.parts.values():
        if not part.bulk:
            _in_all(table, part, findings)
            for zone in table.file.zones.values():
                _in_zone(table, part, zone, findings)
    if not table.file.allow_foreign:
        _foreign(table, findings)
    for name, marked in table.defects.items():
        _defect(table, name, marked, findings)


def _in_readings(term: Measured, sample: Sample) -> set[float]:
    return {value for each in (sample.values, *sample.readings) if (value := term.number(each)) is not None}


def _count_range(table: Table, term: Measured, odd: dict[str, str]) -> Range:
    """Each side by itself is the usual count if that is steady, and else as far as the photos go or beyond.

    The photos that lie past a steady side go to `odd`.
    """
    counts = {sample.name: _in_readings(term, sample) for sample in table.samples}
    ((usual, _),) = Counter(term.number(each.values) or 0 for each in table.samples).most_common(1)
    ends = []
    for sign in (-1, 1):
        past = {name: max(sign * (count - usual) for count in own or [usual]) for name, own in counts.items()}
        off = [sample for sample in table.samples if past[sample.name] > 0]
        # A bad product does not explain counts that are in doubt, or change when a photo is made darker.
        wavering = [
            sample
            for sample in table.wavering(term)
            if past[sample.name] > 0
            or sign * ((term.number(sample.augmented) or 0) - usual) > 0 < len(sample.augmented)
        ]
        is_noisy = len(wavering) > max(
            1, sum(sign * ((term.number(s.values) or 0) - usual) > 0 for s in wavering)
        )
        if not off or (len(off) <= table.exceptions and not is_noisy and not any(s.trusted for s in off)):
            for sample in off:
                odd[sample.name] = f"`{term}` is {usual + sign * past[sample.name]:g}, not {usual:g}"
            ends.append(usual)
            continue
        farthest = [sample for sample in off if past[sample.name] == max(past.values())]
        end = usual + sign * past[farthest[0].name]
        # An end that rests on noise or on one photo fails cross-validation.
        if is_noisy or (len(farthest) == 1 and not farthest[0].trusted and len(off) > 1):
            end = inf if sign > 0 else max(end - 1, min(end, 1))
        ends.append(end)
    return Range(term, *ends)


def _in_all(table: Table, part: Part, findings: Findings) -> None:
    name, what, odd = f"{part.name}_count", spoken(part.name), dict[str, str]()
    limit = _count_range(table, of("count", part.name), odd)
    findings.name_odd(odd)
    if limit.low == limit.high:
        words = {0: f"There is no {what}", 1: f"There is exactly one {what}"}
        text = words.get(int(limit.low), f"The {what} count is {limit.low:g}")
        findings.add(Heading(name, text), limit, f"always, n = {len(table.samples)}")
        return
    having = {sample.name: _in_readings(of("count", part.name), sample) for sample in table.samples}
    tally = Counter(count for counts in having.values() for count in counts)
    rarest = min(tally, key=lambda count: tally[count])
    photos = listing((photo for photo, counts in having.items() if rarest in counts), 3)
    findings.notes.append(
        f"`{limit.term}` varies from {min(tally)} to {max(tally)}, so it is not pinned; "
        f"it is {rarest} on {photos}"
    )
    if (limit.low, limit.high) != (0, inf):
        span = f"at least {limit.low:g}" if limit.high == inf else f"from {limit.low:g} to {limit.high:g}"
        tallied = ", ".join(f"{count} on {tally[count]}" for count in sorted(tally))
        findings.add(Heading(name, f"The {what} count is {span}"), limit, f"{tallied} photos")


def _in_zone(table: Table, part: Part, zone: Zone, findings: Findings) -> None:
    if zone.cell_of or zone.follows == part.name or (part.selection and part.selection.zone):
        return
    inside = table.typical(of("area_in", part.name, zone.name) / of("area", part.name))
    # One instance is placed more closely by its position than by a cell.
    if table.is_single(part) and (zone.grid or inside < _WELL_INSIDE):
        return
    cells = [each for each in table.file.zones.values() if each.cell_of == zone.name] or [zone]
    odd: dict[str, str] = {}
    limits = [_count_range(table, of("count_in", part.name, cell.name), odd) for cell in cells]
    counts = {limit.high for limit in limits}
    if counts == {0} or any(limit.low != limit.high for limit in limits):
        return
    findings.name_odd(odd)
    name, where, always = (
        f"{part.name}_in_{zone.name}",
        spoken(zone.name),
        f"always, n = {len(table.samples)}",
    )
    count = f"{limits[0].low:g}" if len(counts) == 1 else "as usual"
    place = f"each cell of the {where} grid" if zone.grid else f"the {where} zone"
    heading = Heading(name, f"The {spoken(part.name)} count is {count} in {place}")
    if zone.grid and len(counts) == 1:
        cell = table.variable("cell")
        body = Range(of("count_in", part.name, cell), limits[0].low, limits[0].high)
        findings.add(heading, ForAll(cell, zone.name, body, tuple(each.term for each in limits)), always)
    else:
        for limit in limits:
            findings.add(heading, limit, always)


def _largest_areas(table: Table, part: str) -> dict[str, float]:
    return {sample.name: max(_in_readings(of("area", part), sample), default=0) for sample in table.samples}


def _foreign(table: Table, findings: Findings) -> None:
    """Where good photos keep showing something foreign, a limit on its area replaces `closed(parts)`."""
    odd: dict[str, str] = {}
    if _count_range(table, of("count", FOREIGN), odd).high == 0:
        findings.name_odd(odd)
        return
    area, areas = of("area", FOREIGN), list(_largest_areas(table, FOREIGN).values())
    most = _STRAY_MARGIN * max(*areas, *(area.number(each.augmented) or 0 for each in table.samples))
    heading = Heading(
        "foreign_size", "Nothing large that the references do not show", (), "", "allow foreign"
    )
    findings.add(heading, rounded(Range(area, high=most), most), seen(areas, most))
    findings.notes.append(
        f"{sum(map(bool, areas))} good photos show something that no reference does, so `foreign_size` "
        "allows that up to a size; mark one of them as a reference, or `ignore` the place, to allow none"
    )


def _defect(table: Table, name: str, marked: float, findings: Findings) -> None:
    areas = _largest_areas(table, name)
    showing = [each.name for each in table.samples if areas[each.name] > marked / 2 and not each.trusted]
    if len(showing) <= table.exceptions:
        findings.name_odd(dict.fromkeys(showing, f"it shows the defect `{name}`"))
    most = max(_LEAST_DEFECT * marked, min(_STRAY_MARGIN * max(areas.values()), marked / 2), *areas.values())
    limit = rounded(Range(of("area", name), high=most), most)
    findings.add(Heading(f"no_{name}", f"There is no {spoken(name)}"), limit, seen([*areas.values()], most))
