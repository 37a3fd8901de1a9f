"""Ground formulas, with some of their nodes replaced."""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from typing import Any, get_args

from logicad_rules.language.numbers import INFINITY
from logicad_rules.theory.formulas import (
    Abs,
    Entry,
    Formula,
    Product,
    Reciprocal,
    Term,
    Within,
    add,
    all_of,
    any_of,
    negate,
    walk,
    within,
)

_BRANCHES = frozenset(filter(is_dataclass, get_args(Formula | Term)))


def renamed(formula: Formula, names: Mapping[Entry, Entry]) -> Formula:
    """Each new entry must take the same values as the one that it replaces."""
    return _rewritten(formula, lambda node: names.get(node) if type(node) is Entry else None)


def linearised(formula: Formula) -> Formula:
    """Limits on a ratio are multiplied out, and those on an absolute value split by its sign."""
    if {Reciprocal, Abs}.isdisjoint(map(type, walk(formula))):
        return formula
    return _rewritten(formula, _linear_atom)


def _linear_atom(node: Formula | Term) -> Formula | None:
    match node:
        case Within(Abs(inner), low, high):
            if low <= 0:
                return linearised(within(inner, -high, high))
            return linearised(any_of([within(inner, -high, -low), within(inner, low, high)]))
        case Within(Product(above, Reciprocal(below)), low, high):
            cases = []
            for sign in (1, -1):
                room = [
                    add([(sign * side, above), (-sign * side * end, below)])
                    for side, end in ((1, low), (-1, high))
                    if not isinstance(end, float)
                ]
                has_sign = negate(within(add([(sign, below)]), -INFINITY, 0))
                cases.append(all_of([has_sign, *(within(each, 0, INFINITY) for each in room)]))
            return any_of(cases)
    return None


def _rewritten(root: Formula, replacement: Callable[[Any], Any]) -> Formula:
    def visit(node: Any) -> Any:
        if (new := replacement(node)) is not None:
            return new
        if type(node) is tuple:
            return tuple(map(visit, node))
        if type(node) in _BRANCHES:
            return type(node)(*[visit(getattr(node, name)) for name in node.__match_args__])
        return node

    result: Formula = visit(root)
    return result
