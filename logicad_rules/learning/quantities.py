"""Which sizes, contacts and shades are worth a limit."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from statistics import fmean, median
from typing import NamedTuple

from logicad_perception.measures.thickness import SLENDER
from logicad_rules.language.declarations import Part, Zone
from logicad_rules.learning.findings import spoken
from logicad_rules.learning.samples import LARGEST, SMALLEST, Table
from logicad_rules.learning.spread import Spread, Term, spread_of

# No limit is finer than measuring is: as shares of the value, and for a place as a share of the photo's side.
_AREA_SLACK, _LENGTH_SLACK, _SHADE_SLACK, PLACE_SLACK = 0.02, 0.01, 0.02, 0.002
# One instance's area varies more than the sum of many does.
_INSTANCE_SLACK = 0.04
# A slender part is few pixels thick.
_THICKNESS_SLACK = 0.1
# A limit on one measure must be this many times narrower to be chosen over one relative to another part.
RELATIVE_PREFERENCE = 1.5


class Quantity(NamedTuple):
    """What gets a limit, in the rule with this name and text. It applies when all the `parts` are there."""

    name: str
    text: str
    term: Term
    parts: tuple[str, ...]
    spread: Spread
    signed: bool = False


def quantity(
    table: Table,
    name: str,
    text: str,
    term: Term,
    parts: Sequence[str],
    slack: float,
    *,
    signed: bool = False,
) -> list[Quantity]:
    """None or one."""
    spread = spread_of(table, term, parts, slack)
    return [Quantity(name, text, term, tuple(parts), spread, signed)] if spread else []


def typical(table: Table, term: Term) -> float:
    values = [value for sample in table.samples if (value := term.value(sample.values))]
    return median(values) if values else 0


def sizes(table: Table) -> Iterator[Quantity]:
    for part in table.file.parts.values():
        name, what = part.name, spoken(part.name)
        area = Term(f"area({name})")
        text = f"There is the usual amount of {what}" if part.bulk else f"The {what} has its usual size"
        terms = {area: _AREA_SLACK}
        if table.is_single(part):
            terms[Term(f"length({name})")] = _LENGTH_SLACK
            # A cut whose ends touch or overlap changes neither the area nor the length.
            if typical(table, Term(f"length({name})", "/", f"thickest({name})")) >= SLENDER:
                terms |= {Term(f"{end}({name})"): _THICKNESS_SLACK for end in ("thinnest", "thickest")}
        elif not part.bulk and table.usual(f"count({name})") is None:
            terms = {Term(area.first, "/", f"count({name})"): _AREA_SLACK}
        for term, share in terms.items():
            yield from quantity(table, f"{name}_size", text, term, [name], share * typical(table, term))
        for zone in _places(table) if part.bulk else ():
            grid = zone.cell_of or zone.name
            yield from quantity(
                table,
                f"{name}_in_{grid}",
                f"The usual amount of {what} lies in the {spoken(grid)} zone",
                Term(f"area_in({name}, {zone.name})"),
                [name, *filter(None, [zone.follows])],
                _AREA_SLACK * typical(table, area),
            )


def instance_sizes(table: Table) -> Iterator[Quantity]:
    """Among many instances, a broken or a wrong one hardly changes the area of them all."""
    for part in table.parts:
        if part.bulk or table.is_single(part):
            continue
        name, text = f"each_{part.name}_size", f"Each {spoken(part.name)} has a usual size"
        for term in (Term(f"{end}({part.name})") for end in (SMALLEST, LARGEST)):
            slack = _INSTANCE_SLACK * typical(table, term)
            if spread := spread_of(table, term, [part.name], slack, by_kinds=False):
                yield Quantity(name, text, term, (part.name,), spread)


def _places(table: Table) -> list[Zone]:
    """Plain zones and the cells of grids."""
    return [zone for zone in table.file.zones.values() if not zone.grid]


def contacts(table: Table) -> Iterator[Quantity]:
    """Of parts that meet on every photo, without one lying on the other."""
    met: dict[Part, list[Part]] = {}
    for one, other in permutations(table.parts, 2):
        if _meet(table, one, other):
            met.setdefault(one, []).append(other)
    for one, others in met.items():
        # Of two parts that meet, the more slender one is taken to run into the other.
        others = [
            other
            for other in others
            if (_slenderness(table, one), one.name) > (_slenderness(table, other), other.name)
        ]
        for place, other in enumerate(others):
            name, parts = f"{one.name}_meets_{other.name}", [one.name, other.name]
            text = f"The {spoken(one.name)} meets the {spoken(other.name)} where it usually does"
            pair = f"({one.name}, {other.name})"
            yield from quantity(table, name, text, Term(f"gap{pair}"), parts, 2 * PLACE_SLACK * table.side)
            if not table.is_single(other):
                continue
            found = quantity(table, name, text, Term(f"contact{pair}"), parts, _SHADE_SLACK, signed=True)
            for earlier in filter(table.is_single, others[:place]):
                term = Term(f"contact{pair}", "-", f"contact({one.name}, {earlier.name})")
                found += quantity(table, name, text, term, [*parts, earlier.name], _SHADE_SLACK, signed=True)
            # A place along a side runs from 0 to 1.
            yield from sorted((each for each in found if each.spread.width < 0.35), key=preference)[:1]


def preference(candidate: Quantity) -> float:
    return candidate.spread.width * (1 if candidate.term.operator else RELATIVE_PREFERENCE)


def _slenderness(table: Table, part: Part) -> float:
    return typical(table, Term(f"length({part.name})", "/", f"breadth({part.name})"))


def _meet(table: Table, one: Part, other: Part) -> bool:
    if one.bulk or other.bulk or not table.are_apart(one, other):
        return False
    gaps = sorted(map(float, table.column(f"gap({one.name}, {other.name})")))
    if len(gaps) <= table.exceptions or gaps[-1 - table.exceptions] > 4 * PLACE_SLACK * table.side:
        return False
    return not any(lies_within(table, *pair) for pair in ((one, other), (other, one)))


def lies_within(table: Table, inner: Part, outer: Part) -> bool:
    sides = {"left_edge": 1, "top_edge": 1, "right_edge": -1, "bottom_edge": -1}
    return all(
        sign * typical(table, Term(f"{edge}({inner.name})", "-", f"{edge}({outer.name})")) >= 0
        for edge, sign in sides.items()
    )


def shades(table: Table) -> Iterator[Quantity]:
    """The brightness of each zone that has no other use, such as one on a clear separator."""
    for zone in _places(table):
        if _has_a_use(table, table.file.zones[zone.cell_of or zone.name]):
            continue
        grid, shade = zone.cell_of or zone.name, f"brightness({zone.name})"
        followed = list(filter(None, [zone.follows]))
        # The ratio to a part's brightness stays the same when the light changes.
        terms = {Term(shade): followed} | {
            Term(shade, "/", f"brightness({part.name})"): [*followed, part.name]
            for part in filter(table.is_always_there, table.parts)
        }
        text = f"The {spoken(grid)} zone is as bright as usual"
        found = [
            each
            for term, parts in terms.items()
            for each in quantity(
                table, f"{grid}_shade", text, term, parts, _SHADE_SLACK * typical(table, term)
            )
        ]
        if found:
            yield min(found, key=lambda each: preference(each) / (fmean(each.spread.means.values()) or 1))


def _has_a_use(table: Table, zone: Zone) -> bool:
    """Whether it selects instances, or usually holds a part other than the one that it follows."""
    for part in table.file.parts.values():
        selected = part.selection and part.selection.zone and table.file.zones[part.selection.zone]
        if selected and zone.name in (selected.name, selected.cell_of):
            return True
        inside = table.column(f"{'area_in' if part.bulk else 'count_in'}({part.name}, {zone.name})")
        if part.name != zone.follows and sum(map(bool, inside)) > len(inside) / 2:
            return True
    return False
