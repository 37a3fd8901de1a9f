"""Mechanical changes to the rules of a file."""

import re
from itertools import pairwise
from typing import NamedTuple

from logicad_rules.analysis.subformulas import nodes
from logicad_rules.language.numbers import show
from logicad_rules.language.syntax import Numeral, Operation


class Mutant(NamedTuple):
    rule: str
    change: str
    text: str


def mutants(rules):
    """Each number off by one, each `and` and `or` swapped, and each rule dropped. Some may not load."""
    source = rules.file.sources[0]
    for rule in rules.file.rules:
        if rule.formula is None or rule.span.source is not source:
            continue
        for start, end, new in _edits(rule.formula):
            change = f"{source.text[start:end].strip()[:30]!r} to {new.strip()!r}"
            yield Mutant(rule.name, change, source.text[:start] + new + source.text[end:])


def _edits(formula):
    for node in nodes(formula):
        number = getattr(node, "count", None) or node
        if isinstance(number, Numeral):
            for value in (number.value + 1, number.value - 1):
                yield number.span.start, number.span.end, show(value)
        if isinstance(node, Operation) and node.operator in ("and", "or"):
            for left, right in pairwise(node.operands):
                between = node.span.source.text[left.span.end : right.span.start]
                words = re.sub("#.*", "", between)
                other = "or" if node.operator == "and" else "and"
                yield left.span.end, right.span.start, re.sub(rf"\b{node.operator}\b", other, words)
    # Examples name the rule, so it is emptied where it stands.
    yield formula.span.start, formula.span.end, "true"
