"""A part with several instances: a size for all, and limits for each where they keep their places."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import inf
from statistics import fmean

from logicad_rules.language.declarations import Part
from logicad_rules.learning.findings import Findings, Heading, spoken
from logicad_rules.learning.quantities import PLACE_SLACK, Quantity, is_steady, preference
from logicad_rules.learning.samples import Table
from logicad_rules.learning.spread import NOMINAL_RISK, Spread, rounded, span, spread_of
from logicad_rules.learning.terms import ForAll, Range, Term, of

# What is measured of each instance. The sizes have their slack: one instance varies more than a sum does.
_SIZES = {"area": 0.04, "length": 0.02}
INSTANCE_MEASURES = (*_SIZES, "center_x", "center_y")
# With more, a rule for each would be too long to read.
MOST_PLACED = 48
# An instance gets a size of its own if that is this much narrower than the size of all.
_NARROWING = 0.7


def _several(table: Table) -> list[Part]:
    return [
        part
        for part in table.parts
        if not part.bulk and not table.is_single(part) and table.file.instance(f"{part.name}_1")
    ]


def find_common_sizes(table: Table, findings: Findings) -> None:
    """Among many instances, a broken or a wrong one hardly changes the area of them all."""
    for part in _several(table):
        text = f"Each {spoken(part.name)} has a usual size"
        heading = Heading(f"each_{part.name}_size", text)
        variable = table.variable(part.name[0])
        for measure in _SIZES:
            if ends := _ends(table, part, measure):
                limit, least, most = ends
                for word, end in (("least", least), ("greatest", most)):
                    findings.name_odd(end.reasons(f"the {word} {measure} of a `{part.name}`"))
                body = replace(limit, term=of(measure, variable))
                cases = tuple(of(measure, f"{part.name}_{number}") for number in (1, 2))
                values = [*least.groups[None].values(), *most.groups[None].values()]
                comment = f"seen {span(values, most.width)}, n = {len(most.groups[None])}"
                findings.add(heading, ForAll(variable, part.name, body, cases), comment)


def _ends(table: Table, part: Part, measure: str) -> tuple[Range, Spread, Spread] | None:
    """A range from below the least instance to above the greatest, and the spreads of those two."""
    least, most = of("least", part.name), of("greatest", part.name)
    samples = []
    for sample in table.samples:
        numbers = range(1, int(of("count", part.name).number(sample.values) or 0) + 1)
        sizes = [size for n in numbers if (size := of(measure, f"{part.name}_{n}").number(sample.values))]
        samples += [replace(sample, values={least: min(sizes), most: max(sizes)})] if sizes else []
    table = replace(table, samples=samples)
    low, high = (
        spread_of(table, end, [], _SIZES[measure] * table.typical(end), by_kinds=False)
        for end in (least, most)
    )
    if not (low and high and (is_steady(low) or is_steady(high))):
        return None
    limit = Range(
        least,
        low.means[None] - low.reach(None, NOMINAL_RISK) if is_steady(low) else -inf,
        high.means[None] + high.reach(None, NOMINAL_RISK) if is_steady(high) else inf,
    )
    return rounded(limit, min(low.width, high.width)), low, high


def own_limits(table: Table) -> Iterator[Quantity]:
    """The place of each instance, and its size if they differ, if none can be taken for another."""
    for part in _several(table):
        count = table.usual("count", part.name)
        if not isinstance(count, int) or not 1 < count <= MOST_PLACED:
            continue
        names = [f"{part.name}_{number}" for number in range(1, count + 1)]
        axes = [_places(table, part, names, measure) for measure in ("center_x", "center_y")]
        if not all(axes) or not _stay_apart(table, names, axes):
            continue
        for places in zip(*axes, strict=True):
            yield from filter(None, places)
        for measure, slack in _SIZES.items():
            ends = _ends(table, part, measure)
            common = (ends[0].high - ends[0].low) / 2 if ends else inf
            for term in (of(measure, name) for name in names):
                spread = spread_of(table, term, [part.name], slack * table.typical(term), by_kinds=False)
                if spread and is_steady(spread) and spread.width < _NARROWING * common:
                    text = f"Each {spoken(part.name)} has the size that is usual for its place"
                    yield Quantity(f"own_{part.name}_size", text, term, (part.name,), spread)


def _places(table: Table, part: Part, names: list[str], measure: str) -> list[Quantity | None]:
    """On one axis, all relative to the steadiest anchor: none, a single part or the first of them."""
    anchors = [each.name for each in table.parts if table.is_single(each) and table.is_always_there(each)]
    anchors = [each for each in anchors if table.are_apart(part, table.file.parts[each])]
    options: list[list[Quantity | None]] = []
    for anchor in (None, *anchors, names[0]):
        parts = (part.name, anchor) if anchor in anchors and anchor else (part.name,)
        whose = f" relative to the {spoken(anchor)}" if anchor in anchors and anchor else ""
        name = f"each_{part.name}_to_{anchor}" if whose else f"each_{part.name}_place"
        text = f"Each {spoken(part.name)} lies as usual{whose}"
        places: list[Quantity | None] = []
        for instance in names:
            term: Term = of(measure, instance) - of(measure, anchor) if anchor else of(measure, instance)
            if instance == anchor:
                # In the photo the others' anchor may lie anywhere. On the product it has a place as well.
                places.append(options[0][0] if table.is_located and options else None)
            elif spread := spread_of(table, term, parts, PLACE_SLACK * table.side, by_kinds=False):
                places.append(Quantity(name, text, term, parts, spread, signed=True))
        options += [places] * (len(places) == len(names))

    def cost(places: list[Quantity | None]) -> float:
        return fmean(preference(each) / (2 if each.name in table.familiar else 1) for each in places if each)

    return min(options, key=cost, default=[])


def _stay_apart(table: Table, names: list[str], axes: list[list[Quantity | None]]) -> bool:
    """Whether, of every two instances, the one lies outside the limits of the other."""

    def apart(one: int, other: int, measure: str, places: list[Quantity | None]) -> bool:
        distance = abs(table.typical(of(measure, names[one]) - of(measure, names[other])))
        return all(distance > each.spread.width for each in (places[one], places[other]) if each)

    return all(
        apart(*pair, "center_x", axes[0]) or apart(*pair, "center_y", axes[1])
        for pair in combinations(range(len(names)), 2)
    )
