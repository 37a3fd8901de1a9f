"""Sorts, synonyms, predicates and parts, under names that trouble a parser or a prover."""

from dataclasses import replace
from fractions import Fraction
from math import prod

from tests.agreement.syntax import NUMBER, REAL, Parts, Predicate, RuleFile, Sort
from tests.agreement.worlds import MARKS, values_of

CONSTANTS = ["washer", "yellow", "äpfel", "all", "v", "order", "banana_chip", "box", "berry"]
SYNONYMS = ["mandarin", "peach", "dried_fruit", "größter", "android"]
PREDICATES = ["left", "value", "größe", "notch", "index", "end_of_list", "formulas", "w"]
PARTS = ["wire", "öse", "screw"]
MOST_WORLDS = 100_000


def vocabulary(dice):
    """A rule file without rules."""
    constants = dice.some(CONSTANTS, 6)
    items = Sort("item", constants[: dice.pick([2, 3, 2, 1])])
    shared = items.members[:1] if dice.one_in(4) else constants[3:4]
    shades = Sort("zustand", shared + constants[4 : dice.pick([5, 5, 6])])
    synonyms = {
        word: dice.some(dice.pick([items, items, shades]).members, dice.pick([1, 1, 2]))
        for word in dice.some(SYNONYMS, dice.pick([2, 3, 4, 0]))
    }
    file = RuleFile((items, shades), synonyms, {})
    if dice.one_in(3):
        file = _with_parts(dice, file)
    for name in dice.some(PREDICATES, dice.pick([1, 2, 3, 4])):
        file = _if_small(file, _with(file, _predicate(dice, name, items, shades)))
    if not file.predicates:
        file = _with(file, Predicate("left", (items,), NUMBER, Fraction(0)))
    sort = dice.pick([NUMBER, REAL])
    alike = [entry for entry in file.entries if file.predicates[entry.predicate].value == sort]
    return _if_small(file, replace(file, compared=dice.some(alike, 2))) if len(alike) > 1 else file


def _predicate(dice, name, items, shades):
    places = dice.pick([(items,), (items,), (items,), (shades,), (), (items, shades), (items, items)])
    value, defaults = dice.pick(
        [
            (NUMBER, [Fraction(0)]),
            (NUMBER, [Fraction(0), Fraction(1)]),
            (None, [False]),
            (shades, shades.members),
            (dice.pick([REAL, items]), None),
        ]
    )
    defaults = defaults or (MARKS if value == REAL else items.members)
    predicate = Predicate(name, places, value, None if dice.one_in(4) else dice.pick(defaults))
    if predicate.default is None or not places or dice.one_in(2):
        return predicate
    members = dict.fromkeys(member for place in places for member in place.members)
    return replace(predicate, closed=dice.some(members, dice.pick([2, 3, 2, 1, 3, 0])))


def _with_parts(dice, file):
    names = dice.some(PARTS, dice.pick([1, 2]))
    first, last = Sort(None, names[:1]), Sort(None, names[-1:])
    parts = Parts(names, bulk=len(names) == 2 and dice.one_in(3), allow_foreign=dice.one_in(2))
    counted = names[: len(names) - parts.bulk] + ("foreign",) * (not parts.allow_foreign)
    file = _with(replace(file, parts=parts), _measure("count", NUMBER, Sort(None, counted)))
    if parts.bulk:
        file = _with(file, _measure("area", REAL, last))
    for measure in dice.some(["kind", "count_in", "center_x", "top_edge", "gap"], 2):
        larger = file
        if measure == "kind":
            larger = replace(file, parts=replace(file.parts, kinds=file.sorts[1]))
            larger = _with(larger, _measure("kind", file.sorts[1], first), _measure("mixed", None, first))
        elif measure == "count_in":
            grid = Sort("well", ("well_1_1", "well_1_2"))
            follows = names[-1] if len(names) == 2 and not parts.bulk else None
            larger = replace(file, parts=replace(file.parts, grid=grid, follows=follows))
            larger = _with(larger, _measure("count_in", NUMBER, first, grid))
        elif measure == "center_x":
            larger = _with(file, _measure(measure, REAL, first if parts.bulk else Sort(None, names)))
        elif measure == "top_edge":
            larger = _with(file, _measure(measure, REAL, last))
        elif len(names) == 2:
            larger = _with(file, _measure(measure, REAL, first, last))
        file = _if_small(file, larger)
    return file


def _measure(name, value, *places):
    return Predicate(name, places, value, measure=True)


def _with(file, *predicates):
    return replace(file, predicates=file.predicates | {predicate.name: predicate for predicate in predicates})


def _if_small(file, larger):
    return larger if prod(len(values_of(larger, entry)) for entry in larger.entries) <= MOST_WORLDS else file
