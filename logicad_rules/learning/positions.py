"""Where each part lies and how it is turned: on the product, or relative to the part that it moves with."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from math import inf
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from logicad_rules.language.declarations import Part
from logicad_rules.language.measures import SHIFTS
from logicad_rules.learning.findings import spoken
from logicad_rules.learning.quantities import PLACE_SLACK, Quantity, lies_within, preference, quantity
from logicad_rules.learning.samples import Table
from logicad_rules.learning.terms import Combined, Measured, Term, of

# A centre is easier to read than an edge, so an edge must be this many times steadier to be chosen.
_CENTRE_PREFERENCE = 1.25
# Likewise, a part is more plainly placed on the one that it lies on than beside a neighbour.
_NESTED_PREFERENCE = 1.25
# And a rule that was learned before stays, so that learning again changes little and a deletion holds.
_FAMILIAR_PREFERENCE = 2
# A place in the photo breaks when the camera moves. If a link limits it too, it must gain this much more.
_DOUBLING = 2
# That is not asked of an edge that is this many times steadier than the rest of its part, as a level is.
_LEVEL = 1.5
# A place in the photo must also be this many times narrower than a link needs to be.
_FIXED = 2.5
# On a located product, a place relative to another part must be this many times steadier to be chosen.
_FRAME_PREFERENCE = 2
# But a level is rather placed on another part, even if that is this many times less steady.
_LEVEL_PREFERENCE = 1.1
_PLACES = ("center_x", "left_edge", "right_edge"), ("center_y", "top_edge", "bottom_edge")


class _Axis(NamedTuple):
    """`measures` are the centre and then the edges. A reach beyond `loose` means that a part has no place."""

    measures: tuple[str, ...]
    slack: float
    loose: float


_TURN = _Axis(("angle",), 0.5, 20)


def _axes(table: Table) -> list[_Axis]:
    return [_Axis(measures, PLACE_SLACK * table.side, 0.2 * table.side) for measures in _PLACES]


def places_on_product(table: Table, parts: Sequence[Part]) -> Iterator[Quantity]:
    """Each of the parts in the product's frame, or on a larger part if it moves with that."""
    anchors = [part for part in table.parts if table.is_single(part) and table.is_always_there(part)]
    for part in parts:
        larger = [each for each in anchors if table.parts.index(each) < table.parts.index(part)]
        is_single = table.is_single(part)
        # A product of one part is located by that part, so its place says nothing.
        if len(table.parts) == 1 if is_single else not table.is_always_there(part):
            continue
        for axis in [*_axes(table), *[_TURN] * (is_single and _has_an_angle(table, part))]:
            best = {measure: _on_product(table, axis, part, measure, larger) for measure in axis.measures}
            centre, *edges = axis.measures
            widths = {edge: min((each.spread.width for each in best[edge]), default=inf) for edge in edges}
            # Where one edge is much the noisier, it spoils the centre, and the other edge is the place.
            level = [edge for edge in edges if _FRAME_PREFERENCE * widths[edge] < max(widths.values())]
            if is_single and level:
                yield from _level(table, axis, part, level[0], anchors)
            else:
                yield from (
                    place for measure in ([centre] if is_single else edges) for place in best[measure]
                )


def _level(table: Table, axis: _Axis, part: Part, edge: str, anchors: Sequence[Part]) -> list[Quantity]:
    """None or one. The frame is fitted to this edge too and gives way to it, so a part is preferred."""
    found = _candidate(table, axis, part, edge)
    found += [
        link
        for anchor in product(anchors, axis.measures)
        for link in _candidate(table, axis, part, edge, anchor)
    ]
    found.sort(key=lambda each: each.spread.width * (1 if len(each.parts) > 1 else _LEVEL_PREFERENCE))
    return found[:1]


def _on_product(
    table: Table, axis: _Axis, part: Part, measure: str, anchors: Sequence[Part]
) -> list[Quantity]:
    """None or one."""
    found = _candidate(table, axis, part, measure)
    found += [link for each in anchors for link in _candidate(table, axis, part, measure, (each, measure))]
    found.sort(key=lambda each: each.spread.width * (_FRAME_PREFERENCE if len(each.parts) > 1 else 1))
    return found[:1]


def places_in_photo(table: Table) -> Iterator[Quantity]:
    singles = [part for part in table.parts if table.is_single(part)]
    for shift, axis in zip(SHIFTS, _axes(table), strict=True):
        extents = [
            end
            for part in table.parts
            if part not in singles and table.is_always_there(part)
            for end in _extent(table, part, singles, axis)
        ]
        places = [*_linked(table, singles, axis, extents), *extents]
        # A part's own long shadow can pass for scenery, so that is never all that holds a part in place.
        tied = {name for place in places if isinstance(place.term, Combined) for name in place.parts}
        for place in places:
            is_refinement = isinstance(place.term, Measured) and place.parts[0] in tied
            yield _against_scenery(table, place, of(shift), axis) if is_refinement else place
    turned = [part for part in singles if _has_an_angle(table, part)]
    yield from _linked(table, turned, _TURN)


def _against_scenery(table: Table, place: Quantity, shift: Measured, axis: _Axis) -> Quantity:
    """A place in the photo, made to hold when all of it moves, if the scenery shows that reliably."""
    shots = [values for sample in table.samples for values in (sample.values, sample.augmented) if values]
    if not all(shift in values for values in shots):
        return place
    (part,) = place.parts
    name, text = f"{part}_to_scenery", f"The {spoken(part)} lies as usual relative to the scenery"
    found = quantity(table, name, text, place.term.operands[0] - shift, place.parts, axis.slack, signed=True)
    return min([*found, place], key=lambda each: _cost(table, each))


def _has_an_angle(table: Table, part: Part) -> bool:
    """Only a long or a square part has. That of a roundish one jumps about."""
    area, length, breadth = (table.typical(of(each, part.name)) for each in ("area", "length", "breadth"))
    return length >= 2 * breadth or area >= 0.9 * length * breadth


def _linked(
    table: Table, parts: Sequence[Part], axis: _Axis, extents: Sequence[Quantity] = ()
) -> Iterator[Quantity]:
    """The steadiest links that tie all the parts together, and the places in the photo that add to them."""
    links: list[Quantity] = []
    best: dict[tuple[int, int], Quantity] = {}
    costs = np.zeros((len(parts), len(parts)))
    for (row, larger), (column, smaller) in combinations(enumerate(parts), 2):
        own = [
            link
            for measure, other in product(axis.measures, repeat=2)
            for link in _candidate(table, axis, smaller, measure, (larger, other))
        ]
        links += own
        # An optional part hangs on one that is always there. Its links cost more than any other.
        if own and (optional := 2 - sum(map(table.is_always_there, (larger, smaller)))) < 2:
            best[row, column] = min(own, key=lambda link: _cost(table, link))
            factor = 1 if lies_within(table, smaller, larger) else _NESTED_PREFERENCE
            costs[row, column] = factor * _cost(table, best[row, column]) + optional * 10 * axis.loose
    pairs = zip(*minimum_spanning_tree(costs).nonzero(), strict=True) if best else ()
    tree = [best[min(pair), max(pair)] for pair in pairs]
    yield from tree
    # Where the product lies in the photo is no fault. A place counts only if no other part fixes it as well.
    limited = {measure for link in tree for measure in link.term.operands}
    for part in parts:
        own = [place for measure in axis.measures for place in _candidate(table, axis, part, measure)]
        loosest = max(map(preference, own)) if len(own) == len(axis.measures) else inf
        places = []
        for place in own:
            rivals = [link for link in links if place.term in link.term.operands]
            rivals += [end for end in extents if part.name in end.parts]
            is_level = place.term not in limited and _LEVEL * preference(place) < loosest
            doubled = 1 if is_level or all(part.name not in link.parts for link in tree) else _DOUBLING
            places += [place] * all(doubled * preference(place) < preference(link) for link in rivals)
        yield from sorted(places, key=lambda each: _cost(table, each))[:1]


def _extent(table: Table, part: Part, singles: Sequence[Part], axis: _Axis) -> Iterator[Quantity]:
    """Both ends of a part that has several instances or none."""
    anchors = [None, *product(filter(table.is_always_there, singles), axis.measures)]
    for edge in axis.measures[1:]:
        found = [each for anchor in anchors for each in _candidate(table, axis, part, edge, anchor)]
        yield from sorted(found, key=lambda each: _cost(table, each))[:1]


def _cost(table: Table, candidate: Quantity) -> float:
    edges = sum(each.measure.endswith("_edge") for each in candidate.term.operands)
    familiar = _FAMILIAR_PREFERENCE if candidate.name in table.familiar else 1
    return preference(candidate) * _CENTRE_PREFERENCE**edges / familiar


def _candidate(
    table: Table, axis: _Axis, part: Part, measure: str, anchor: tuple[Part, str] | None = None
) -> list[Quantity]:
    name, text = f"{part.name}_place", f"The {spoken(part.name)} lies in its usual place"
    term: Term = of(measure, part.name)
    parts = [part.name]
    if anchor:
        other, its_measure = anchor
        if not table.are_apart(part, other):
            return []
        name = f"{part.name}_to_{other.name}"
        text = f"The {spoken(part.name)} lies as usual relative to the {spoken(other.name)}"
        term, parts = of(measure, part.name) - of(its_measure, other.name), [part.name, other.name]
    found = quantity(table, name, text, term, parts, axis.slack, signed=True)
    return [
        each
        for each in found
        if each.spread.width < axis.loose / (1 if anchor or table.is_located else _FIXED)
    ]
