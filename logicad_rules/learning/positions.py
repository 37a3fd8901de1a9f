"""Where each part lies and how it is turned: if possible, relative to the part that it moves with."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from logicad_rules.language.declarations import Part
from logicad_rules.language.measures import SHIFTS
from logicad_rules.learning.counts import is_counted_in
from logicad_rules.learning.findings import spoken
from logicad_rules.learning.quantities import (
    PLACE_SLACK,
    Quantity,
    lies_within,
    preference,
    quantity,
    typical,
)
from logicad_rules.learning.samples import Table
from logicad_rules.learning.spread import Term

# A centre is easier to read than an edge, so an edge must be this many times steadier to be chosen.
_CENTRE_PREFERENCE = 1.25
# Likewise, a part is more plainly placed on the one that it lies on than beside a neighbour.
_NESTED_PREFERENCE = 1.25
# A place in the photo breaks when the camera moves. If a link limits it too, it must gain this much more.
_DOUBLING = 2
_PLACES = ("center_x", "left_edge", "right_edge"), ("center_y", "top_edge", "bottom_edge")


class _Axis(NamedTuple):
    """A reach beyond `loose` means that the part has no place on this axis."""

    centre: str
    edges: tuple[str, ...]
    slack: float
    loose: float


def positions(table: Table) -> Iterator[Quantity]:
    singles = [part for part in table.parts if table.is_single(part)]
    for shift, (centre, *edges) in zip(SHIFTS, _PLACES, strict=True):
        axis = _Axis(centre, tuple(edges), PLACE_SLACK * table.side, 0.2 * table.side)
        extents = [
            end
            for part in table.parts
            if part not in singles and table.is_always_there(part) and not _has_zones(table, part)
            for end in _extent(table, part, singles, axis)
        ]
        places = [*_linked(table, singles, axis, extents), *extents]
        # A part's own long shadow can pass for scenery, so that is never all that holds a part in place.
        tied = {name for place in places if place.term.operator for name in place.parts}
        for place in places:
            is_refinement = not place.term.operator and place.parts[0] in tied
            yield _against_scenery(table, place, shift, axis) if is_refinement else place
    turned = [part for part in singles if _has_an_angle(table, part)]
    yield from _linked(table, turned, _Axis("angle", (), 0.5, 20))


def _against_scenery(table: Table, place: Quantity, shift: str, axis: _Axis) -> Quantity:
    """A place in the photo, made to hold when all of it moves, if the scenery shows that reliably."""
    shots = [values for sample in table.samples for values in (sample.values, sample.disturbed) if values]
    if not all(shift in values for values in shots):
        return place
    (part,) = place.parts
    name, text = f"{part}_to_scenery", f"The {spoken(part)} lies as usual relative to the scenery"
    term = Term(place.term.first, "-", shift)
    found = quantity(table, name, text, term, place.parts, axis.slack, signed=True)
    return min([*found, place], key=preference)


def _has_zones(table: Table, part: Part) -> bool:
    return any(part.bulk or is_counted_in(table, part, zone) for zone in table.file.zones.values())


def _has_an_angle(table: Table, part: Part) -> bool:
    """Only a long or a square part has. That of a roundish one jumps about."""
    area, length, breadth = (
        typical(table, Term(f"{each}({part.name})")) for each in ("area", "length", "breadth")
    )
    return length >= 2 * breadth or area >= 0.9 * length * breadth


def _linked(
    table: Table, parts: Sequence[Part], axis: _Axis, extents: Sequence[Quantity] = ()
) -> Iterator[Quantity]:
    """The steadiest links that tie all the parts together, with no circle among them: a spanning tree."""
    measures = (axis.centre, *axis.edges)
    links = [
        link
        for larger, smaller in combinations(parts, 2)
        for own, other in product(measures, measures)
        for link in _candidate(table, axis, smaller, own, (larger, other))
    ]
    nested = {
        (inner.name, outer.name)
        for outer, inner in combinations(parts, 2)
        if lies_within(table, inner, outer)
    }
    links.sort(key=lambda link: _cost(link) * (1 if link.parts in nested else _NESTED_PREFERENCE))
    tied = {part.name: {part.name} for part in parts}
    limited: set[str] = set()
    for link in links:
        # An optional part hangs on one that is always there, and holds no others together.
        optional = [name for name in link.parts if not table.is_always_there(table.file.parts[name])]
        one, other = (tied[name] for name in link.parts)
        if one is not other and len(optional) < 2 and all(len(tied[name]) == 1 for name in optional):
            tied |= dict.fromkeys(group := one | other, group)
            limited.update(link.term.measures)
            yield link
    # Where the product lies in the photo is no fault. A place counts only if no other part fixes it as well.
    for part in parts:
        places = [place for own in measures for place in _candidate(table, axis, part, own)]
        for place in sorted(places, key=_cost)[:1]:
            rivals = [link for link in links if place.term.first in link.term.measures]
            rivals += [end for end in extents if part.name in end.parts]
            doubled = _DOUBLING if place.term.first in limited else 1
            if all(doubled * preference(place) < preference(link) for link in rivals):
                yield place


def _extent(table: Table, part: Part, singles: Sequence[Part], axis: _Axis) -> Iterator[Quantity]:
    """Both ends of a part that has several instances or none."""
    anchors = [None, *product(filter(table.is_always_there, singles), (axis.centre, *axis.edges))]
    for edge in axis.edges:
        found = [each for anchor in anchors for each in _candidate(table, axis, part, edge, anchor)]
        yield from sorted(found, key=_cost)[:1]


def _cost(candidate: Quantity) -> float:
    return preference(candidate) * _CENTRE_PREFERENCE ** sum(
        measure.partition("(")[0].endswith("_edge") for measure in candidate.term.measures
    )


def _candidate(
    table: Table, axis: _Axis, part: Part, measure: str, anchor: tuple[Part, str] | None = None
) -> list[Quantity]:
    name, text = f"{part.name}_place", f"The {spoken(part.name)} lies as usual in the photo"
    term, parts = Term(f"{measure}({part.name})"), [part.name]
    if anchor:
        other, its_measure = anchor
        if not table.are_apart(part, other):
            return []
        name = f"{part.name}_to_{other.name}"
        text = f"The {spoken(part.name)} lies as usual relative to the {spoken(other.name)}"
        term, parts = Term(term.first, "-", f"{its_measure}({other.name})"), [part.name, other.name]
    found = quantity(table, name, text, term, parts, axis.slack, signed=True)
    return [each for each in found if each.spread.width < axis.loose]
