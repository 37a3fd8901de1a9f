"""How many there are of each part, in all and in each zone."""

from collections import Counter
from collections.abc import Sequence

from logicad_rules.language.declarations import Part, Zone
from logicad_rules.language.diagnostics import listing
from logicad_rules.learning.findings import Findings, Heading, spoken
from logicad_rules.learning.quantities import typical
from logicad_rules.learning.samples import Table
from logicad_rules.learning.spread import Term

_WELL_INSIDE = 0.8


def find_counts(table: Table, findings: Findings) -> None:
    for part in table.file.parts.values():
        if not part.bulk:
            _in_all(table, part, findings)
            for zone in table.file.zones.values():
                _in_zone(table, part, zone, findings)


def _in_all(table: Table, part: Part, findings: Findings) -> None:
    term, name = f"count({part.name})", f"{part.name}_count"
    usual = table.usual(term)
    if usual is not None:
        text = f"There is {'no' if usual == 0 else 'exactly one'} {spoken(part.name)}"
        heading = Heading(name, text if usual in (0, 1) else f"The {spoken(part.name)} count is {usual}")
        _settled(table, heading, f"{term} = {usual}", [term], findings)
        return
    tally = Counter(map(int, table.column(term)))
    low, high = min(tally), max(tally)
    seen = ", ".join(f"{count} on {tally[count]}" for count in sorted(tally))
    heading = Heading(name, f"The {spoken(part.name)} count is from {low} to {high}")
    findings.add(heading, f"{term} in {low} .. {high}", f"{seen} photos", [term])
    rarest = min(tally, key=lambda count: tally[count])
    photos = listing((sample.name for sample in table.samples if sample.values.get(term) == rarest), 3)
    findings.notes.append(
        f"`{term}` varies from {low} to {high}, and `{name}` allows just that; it is {rarest} on {photos}"
    )


def is_counted_in(table: Table, part: Part, zone: Zone) -> bool:
    """Whether the zone says where the part belongs."""
    if part.bulk or zone.cell_of or zone.follows == part.name or (part.selection and part.selection.zone):
        return False
    # One instance is placed more closely by its position. If it lies across a border, its side is chance.
    share = Term(f"area_in({part.name}, {zone.name})", "/", f"area({part.name})")
    if table.is_single(part) and (zone.grid or typical(table, share) < _WELL_INSIDE):
        return False
    counts = [table.usual(term) for term in _terms(table, part, zone)]
    return None not in counts and any(counts)


def _terms(table: Table, part: Part, zone: Zone) -> list[str]:
    cells = [each for each in table.file.zones.values() if each.cell_of == zone.name] if zone.grid else [zone]
    return [f"count_in({part.name}, {cell.name})" for cell in cells]


def _in_zone(table: Table, part: Part, zone: Zone, findings: Findings) -> None:
    if not is_counted_in(table, part, zone):
        return
    terms = _terms(table, part, zone)
    counts = [table.usual(term) for term in terms]
    name, what, where = f"{part.name}_in_{zone.name}", spoken(part.name), spoken(zone.name)
    if zone.grid and len(set(counts)) == 1:
        heading = Heading(name, f"The {what} count is {counts[0]} in each cell of the {where} grid")
        cell = "cell"
        while table.file.vocabulary.spelling(cell) or table.file.vocabulary.predicate(cell):
            cell = f"each_{cell}"
        formula = f"forall {cell} in {zone.name}: count_in({part.name}, {cell}) = {counts[0]}"
        _settled(table, heading, formula, terms, findings)
        return
    place = f"as usual in each cell of the {where} grid" if zone.grid else f"{counts[0]} in the {where} zone"
    heading = Heading(name, f"The {what} count is {place}")
    for term, count in zip(terms, counts, strict=True):
        _settled(table, heading, f"{term} = {count}", [term], findings)


def _settled(table: Table, heading: Heading, formula: str, terms: Sequence[str], findings: Findings) -> None:
    findings.add(heading, formula, f"always, n = {len(table.samples)}", terms)
    for term in terms:
        usual = table.usual(term)
        for sample in table.samples:
            if (count := sample.values.get(term, usual)) != usual:
                findings.odd[sample.name].append(f"`{term}` is {count}, not {usual}")
