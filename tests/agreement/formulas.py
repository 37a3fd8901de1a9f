"""What a formula means: the worlds where it is true and where it is false. Elsewhere it is undefined."""

import operator
from collections import defaultdict
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import NamedTuple

from tests.agreement.syntax import (
    IRREL,
    Apply,
    Arithmetic,
    Compare,
    Connective,
    Entry,
    HasValue,
    Not,
    Quantified,
    Sum,
    Unary,
    Within,
)
from tests.agreement.worlds import union

OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: left / right if right else None,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Truth(NamedTuple):
    true: int
    false: int

    def __invert__(self):
        return Truth(self.false, self.true)

    def __and__(self, other):
        return Truth(self.true & other.true, self.false | other.false)

    def __or__(self, other):
        return Truth(self.true | other.true, self.false & other.false)


class Meaning:
    def __init__(self, file, worlds):
        self.file = file
        self.worlds = worlds

    def defined(self, entry):
        """The worlds where a measure has a value."""
        parts, having = self.file.parts, self.worlds.having

        def counted(part, test):
            return having(Entry("count", (part,)), test)

        def present(part):
            if parts.bulk and part == parts.names[-1]:
                return having(Entry("area", (part,)), lambda area: area > 0)
            return counted(part, lambda count: count >= 1)

        match entry:
            case Entry("center_x", (part,)):
                return counted(part, lambda count: count == 1)
            case Entry("top_edge", (part,)):
                return present(part)
            case Entry("gap", (one, other)):
                return present(one) & present(other)
            case Entry("mixed", (part,)):
                return counted(part, lambda count: count >= 2)
            case Entry("kind", (part,)):
                agree = counted(part, lambda count: count >= 2) & having(
                    Entry("mixed", (part,)), operator.not_
                )
                return counted(part, lambda count: count == 1) | agree
            case Entry("count_in", _) if parts.follows:
                return counted(parts.follows, lambda count: count == 1)
        return self.worlds.all

    def term(self, node, bound):
        """Each value that the term takes, with the worlds where it does."""
        match node:
            case Fraction():
                return {node: self.worlds.all}
            case str():
                [constant] = [bound[node]] if node in bound else self.file.synonyms.get(node, [node])
                return {constant: self.worlds.all}
            case Apply(predicate, arguments):
                values = defaultdict(int)
                rows = self._combine(lambda *row: row, *(self.term(term, bound) for term in arguments))
                for row, worlds in rows.items():
                    entry = Entry(predicate, row)
                    defined = worlds & self.defined(entry)
                    for value, having in self.worlds.where[entry].items():
                        values[value] |= defined & having
                return values
            case Unary(sign, operand):
                return self._combine(abs if sign == "abs" else operator.neg, self.term(operand, bound))
            case Arithmetic(sign, left, right) | Compare(sign, left, right):
                return self._combine(OPERATORS[sign], self.term(left, bound), self.term(right, bound))
            case Sum(variable, sort, term):
                terms = [self.term(term, bound | {variable: member}) for member in sort.members]
                return reduce(lambda left, right: self._combine(operator.add, left, right), terms)

    def _combine(self, function, *operands):
        values = defaultdict(int)
        rows = [((), self.worlds.all)]
        for operand in operands:
            pairs = product(rows, operand.items())
            rows = [
                ((*row, value), both) for (row, some), (value, having) in pairs if (both := some & having)
            ]
        for row, worlds in rows:
            if (result := function(*row)) is not None:
                values[result] |= worlds
        return values

    def truth(self, node, bound):
        match node:
            case bool():
                return Truth(self.worlds.all, 0) if node else Truth(0, self.worlds.all)
            case Apply() | Compare():
                values = self.term(node, bound)
                return Truth(values[True], values[False])
            case HasValue(entry, value):
                same = Compare(">=", entry, Fraction(1)) if value == IRREL else Compare("=", entry, value)
                return self.truth(same, bound)
            case Within(term, low, high):
                values = self._combine(lambda value: low <= value <= high, self.term(term, bound))
                return Truth(values[True], values[False])
            case Not(operand):
                return ~self.truth(operand, bound)
            case Connective(sign, left, right):
                a, b = self.truth(left, bound), self.truth(right, bound)
                return {"and": a & b, "or": a | b, "->": ~a | b, "<->": (~a | b) & (~b | a)}[sign]
            case Quantified(quantifier, count, variable, sort, body):
                instances = [self.truth(body, bound | {variable: member}) for member in sort.members]
                return self._quantify(quantifier, count, instances)

    def _quantify(self, quantifier, count, instances):
        def at_least(count, instances):
            if count == 0 or not instances:
                return self.truth(count == 0, {})
            return instances[0] & at_least(count - 1, instances[1:]) | at_least(count, instances[1:])

        match quantifier:
            case "forall":
                return reduce(operator.and_, instances)
            case "exists":
                return reduce(operator.or_, instances)
            case "at_least":
                return at_least(count, instances)
            case "at_most":
                return ~at_least(count + 1, instances)
            case "exactly":
                return at_least(count, instances) & ~at_least(count + 1, instances)

    def rules(self):
        """The worlds where each rule holds, those from `closed` included."""
        file, worlds = self.file, self.worlds
        rules = {name: self.truth(formula, {}).true for name, formula in file.rules.items()}
        for name, predicate in file.predicates.items():
            if predicate.closed is not None:
                others = [e for e in worlds.values if e.predicate == name and not _listed(predicate, e)]
                broken = union(worlds.all ^ worlds.where[entry][predicate.default] for entry in others)
                rules[f"closed({name})"] = worlds.all ^ broken
        if file.parts.names and not file.parts.allow_foreign:
            rules["closed(parts)"] = worlds.where[Entry("count", ("foreign",))][0]
        return rules


def _listed(predicate, entry):
    return bool(predicate.closed) and all(
        word in sort.members and (word in predicate.closed or not set(sort.members) & set(predicate.closed))
        for word, sort in zip(entry.arguments, predicate.places, strict=True)
    )
