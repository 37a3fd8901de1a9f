"""Physical constraints between the measures of any photo. They choose among scenes, and enter no proof."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise

from logicad_rules.language.measures import MEASURES
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.theory.entries import is_measure
from logicad_rules.theory.formulas import Entry, Formula, add, at_most, equals, implies, within

# Of one part or instance, each of these is no greater than the next.
_ORDERED = (
    ("left_edge", "center_x", "right_edge"),
    ("top_edge", "center_y", "bottom_edge"),
    ("thinnest", "thickest", "breadth", "length"),
)


def physical_constraints(file: RuleFile, entries: Collection[Entry]) -> Iterator[Formula]:
    of_parts = (entry for entry in entries if entry.arguments and is_measure(file, entry))
    measures = {(entry.predicate, *entry.arguments): entry for entry in of_parts}
    shares: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for (name, part, *zone), entry in measures.items():
        if scale := MEASURES[name].scale:
            yield within(entry, *scale)
        elif name in ("count_in", "area_in"):
            shares[name.removesuffix("_in"), part, file.zones[zone[0]].cell_of or zone[0]].append(entry)
        elif name in ("count", "area") and part in file.parts and (selection := file.parts[part].selection):
            shares[name, selection.of, part].append(entry)
    for (name, part, _), inside in shares.items():
        if whole := measures.get((name, part)):
            yield at_most(add((1, entry) for entry in inside), whole)
    for part in dict.fromkeys(key[1] for key in measures):
        for names in _ORDERED:
            ordered = [measures[name, part] for name in names if (name, part) in measures]
            yield from (at_most(first, second) for first, second in pairwise(ordered))
        if (count := measures.get(("count", part))) and (area := measures.get(("area", part))):
            yield implies(equals(count, 0), equals(area, 0))
            yield implies(equals(area, 0), equals(count, 0))
