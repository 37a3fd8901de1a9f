"""Which sizes, contacts and shades are worth a limit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from statistics import fmean, pstdev
from typing import NamedTuple

from logicad_perception.measures.thickness import SLENDER
from logicad_rules.language.declarations import Part, Zone
from logicad_rules.learning.findings import spoken
from logicad_rules.learning.samples import Table
from logicad_rules.learning.spread import Spread, spread_of
from logicad_rules.learning.terms import Combined, Term, of

# No limit is finer than measuring is: as shares of the value, and for a place as a share of the photo's side.
_AREA_SLACK, _LENGTH_SLACK, _SHADE_SLACK, PLACE_SLACK = 0.02, 0.01, 0.02, 0.002
# A slender part is few pixels thick.
_THICKNESS_SLACK = 0.1
# A size whose limit would reach farther than this share of it is too noisy to get one.
_LOOSEST_SIZE = 0.75
# A limit on one measure must be this many times narrower to be chosen over one relative to another part.
_RELATIVE_PREFERENCE = 1.5
# A part is taken to run into others if it is this many times as long as it is broad.
_LEAD = 3
# Parts meet if their gap is within this share of the photo's side.
MEETING = 4 * PLACE_SLACK


class Quantity(NamedTuple):
    """What gets a limit, in the rule with this name and text. It applies when all the `parts` are there."""

    name: str
    text: str
    term: Term
    parts: tuple[str, ...]
    spread: Spread
    signed: bool = False


def quantity(
    table: Table, name: str, text: str, term: Term, parts: Sequence[str], slack: float, signed: bool = False
) -> list[Quantity]:
    """None or one."""
    spread = spread_of(table, term, parts, slack)
    return [Quantity(name, text, term, tuple(parts), spread, signed)] if spread else []


def preference(candidate: Quantity) -> float:
    """The less, the better."""
    return candidate.spread.width * (1 if isinstance(candidate.term, Combined) else _RELATIVE_PREFERENCE)


def _relative(candidate: Quantity, width: float) -> float:
    return width / (fmean(candidate.spread.means.values()) or 1)


def is_steady(size: Spread) -> bool:
    return size.width < _LOOSEST_SIZE * fmean(size.means.values())


def sizes(table: Table) -> Iterator[Quantity]:
    for part in table.file.parts.values():
        name, what, area = part.name, spoken(part.name), of("area", part.name)
        text = f"There is the usual amount of {what}" if part.bulk else f"The {what} has its usual size"
        terms: dict[Term, float] = {area: _AREA_SLACK}
        own = table
        if table.is_noisy(part):
            own = replace(table, exceptions=0)
        elif table.is_single(part):
            terms[of("length", name)] = _LENGTH_SLACK
            # A cut whose ends touch or overlap changes neither the area nor the length.
            if table.typical(of("length", name) / of("thickest", name)) >= SLENDER:
                terms |= {of(end, name): _THICKNESS_SLACK for end in ("thinnest", "thickest")}
        elif not part.bulk and table.usual("count", name) is None:
            terms = {area / of("count", name): _AREA_SLACK}
            # A part that falls into pieces on some photos keeps its area.
            if _varies(table, area) < _varies(table, *terms):
                terms = {area: _AREA_SLACK}
        for term, share in terms.items():
            found = quantity(own, f"{name}_size", text, term, [name], share * table.typical(term))
            yield from (each for each in found if part.bulk or is_steady(each.spread))


def _varies(table: Table, term: Term) -> float:
    values = [value for sample in table.samples if (value := term.number(sample.values))] or [1]
    return pstdev(values) / fmean(values)


def amounts_in_zones(table: Table) -> Iterator[Quantity]:
    for part in table.file.parts.values():
        for zone in _cells(table) if part.bulk else ():
            grid = zone.cell_of or zone.name
            yield from quantity(
                table,
                f"{part.name}_in_{grid}",
                f"The usual amount of {spoken(part.name)} lies in the {spoken(grid)} zone",
                of("area_in", part.name, zone.name),
                [part.name, *filter(None, [zone.follows])],
                _AREA_SLACK * table.typical(of("area", part.name)),
            )


def _cells(table: Table) -> list[Zone]:
    """Plain zones and the cells of grids."""
    return [zone for zone in table.file.zones.values() if not zone.grid]


def contacts(table: Table) -> Iterator[Quantity]:
    """Where a slender part, such as a cable, runs into another on every photo without lying on it."""
    met: dict[Part, list[Part]] = {}
    for one, other in permutations(table.parts, 2):
        if _slenderness(table, one) > max((_LEAD, ""), _slenderness(table, other)) and _meet(
            table, one, other
        ):
            met.setdefault(one, []).append(other)
    for one, others in met.items():
        for place, other in enumerate(others):
            name, parts = f"{one.name}_meets_{other.name}", [one.name, other.name]
            text = f"The {spoken(one.name)} meets the {spoken(other.name)} where it usually does"
            yield from quantity(table, name, text, of("gap", *parts), parts, 2 * PLACE_SLACK * table.side)
            if not table.is_single(other):
                continue
            contact = of("contact", *parts)
            found = quantity(table, name, text, contact, parts, _SHADE_SLACK, signed=True)
            for earlier in filter(table.is_single, others[:place]):
                term = contact - of("contact", one.name, earlier.name)
                found += quantity(table, name, text, term, [*parts, earlier.name], _SHADE_SLACK, signed=True)
            # A place along a side runs from 0 to 1.
            yield from sorted((each for each in found if each.spread.width < 0.35), key=preference)[:1]


def _slenderness(table: Table, part: Part) -> tuple[float, str]:
    return table.typical(of("length", part.name) / of("breadth", part.name)), part.name


def _meet(table: Table, one: Part, other: Part) -> bool:
    if one.bulk or other.bulk or not table.are_apart(one, other):
        return False
    gaps = sorted(map(float, table.column("gap", one.name, other.name)))
    if len(gaps) <= table.exceptions or gaps[-1 - table.exceptions] > MEETING * table.side:
        return False
    return not any(lies_within(table, *pair) for pair in ((one, other), (other, one)))


def lies_within(table: Table, inner: Part, outer: Part) -> bool:
    sides = {"left_edge": 1, "top_edge": 1, "right_edge": -1, "bottom_edge": -1}
    return all(
        sign * table.typical(of(edge, inner.name) - of(edge, outer.name)) >= 0 for edge, sign in sides.items()
    )


def shades(table: Table) -> Iterator[Quantity]:
    """The brightness of each zone that has no other use, such as one on a clear separator."""
    for zone in _cells(table):
        grid, shade = zone.cell_of or zone.name, of("brightness", zone.name)
        if _has_a_use(table, table.file.zones[grid]):
            continue
        followed = list(filter(None, [zone.follows]))
        terms: dict[Term, list[str]] = {shade: followed}
        # The ratio to a part's brightness stays the same when the light changes.
        for part in filter(table.is_always_there, table.parts):
            terms[shade / of("brightness", part.name)] = [*followed, part.name]
        text = f"The {spoken(grid)} zone is as bright as usual"
        found = [
            each
            for term, parts in terms.items()
            for each in quantity(
                table, f"{grid}_shade", text, term, parts, _SHADE_SLACK * table.typical(term)
            )
        ]
        yield from sorted(found, key=lambda each: _relative(each, preference(each)))[:1]


def _has_a_use(table: Table, zone: Zone) -> bool:
    """Whether it selects instances, or usually holds a part other than the one that it follows."""
    for part in table.file.parts.values():
        selected = part.selection and part.selection.zone and table.file.zones[part.selection.zone]
        if selected and zone.name in (selected.name, selected.cell_of):
            return True
        inside = table.column("area_in" if part.bulk else "count_in", part.name, zone.name)
        if part.name != zone.follows and sum(map(bool, inside)) > len(inside) / 2:
            return True
    return False
