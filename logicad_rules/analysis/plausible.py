"""Physical constraints between the measures of any photo. They choose among scenes, and enter no proof."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise

from logicad_rules.language.numbers import INFINITY
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.theory.entries import is_measure
from logicad_rules.theory.formulas import Entry, Formula, add, at_most, equals, implies, within

_ACROSS = ("left_edge", "center_x", "right_edge")
_DOWN = ("top_edge", "center_y", "bottom_edge")
_SCALES = {
    **dict.fromkeys((*_ACROSS, *_DOWN), (0, INFINITY)),
    "brightness": (0, 100),
    "saturation": (0, 100),
    "contact": (0, 1),
}


def physical_constraints(file: RuleFile, entries: Collection[Entry]) -> Iterator[Formula]:
    of_parts = (entry for entry in entries if entry.arguments and is_measure(file, entry))
    measures = {(entry.predicate, *entry.arguments): entry for entry in of_parts}
    shares: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for (name, part, *zone), entry in measures.items():
        if name in _SCALES:
            yield within(entry, *_SCALES[name])
        elif name in ("count_in", "area_in"):
            shares[name.removesuffix("_in"), part, file.zones[zone[0]].cell_of or zone[0]].append(entry)
        elif name in ("count", "area") and part in file.parts and (selection := file.parts[part].selection):
            shares[name, selection.of, part].append(entry)
    for (name, part, _), inside in shares.items():
        if whole := measures.get((name, part)):
            yield at_most(add((1, entry) for entry in inside), whole)
    for part in file.parts:
        for names in (_ACROSS, _DOWN, ("thinnest", "thickest", "breadth", "length")):
            ordered = [measures[name, part] for name in names if (name, part) in measures]
            yield from (at_most(first, second) for first, second in pairwise(ordered))
        if (count := measures.get(("count", part))) and (area := measures.get(("area", part))):
            yield implies(equals(count, 0), equals(area, 0))
            yield implies(equals(area, 0), equals(count, 0))
