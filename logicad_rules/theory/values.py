"""The values of terms while a formula is grounded, each with when it is defined, and operations on them."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from logicad_rules import limits
from logicad_rules.language.declarations import Sort
from logicad_rules.language.diagnostics import Span
from logicad_rules.language.numbers import INFINITY, Number
from logicad_rules.language.scope import Mistake
from logicad_rules.theory import formulas as f
from logicad_rules.theory import kleene
from logicad_rules.theory.formulas import Formula, Term
from logicad_rules.theory.kleene import Truth

_TOO_LARGE = 10**limits.DIGITS


class Quantity(NamedTuple):
    term: Term
    defined: Formula
    # The most values that it multiplies together, through any brackets.
    factors: int = 1


class Text(NamedTuple):
    """`term` is the number that stands for the string."""

    term: Term
    defined: Formula


class Cases(NamedTuple):
    """A term whose value is a constant: when it is each one. A bare constant has no sort of its own."""

    when: Mapping[str, Formula]
    defined: Formula
    sort: Sort | None


Value = Quantity | Text | Cases


def same(left: Cases, right: Cases) -> Truth:
    equal = f.any_of(
        f.all_of([left.when[each], when]) for each, when in right.when.items() if each in left.when
    )
    return kleene.atom(equal, f.all_of([left.defined, right.defined]))


def compare(operator: str, left: Quantity | Text, right: Quantity | Text) -> Truth:
    difference = f.add([(1, left.term), (-1, right.term)])
    low = -INFINITY if operator in ("<=", ">") else 0
    high = INFINITY if operator in (">=", "<") else 0
    truth = kleene.atom(f.within(difference, low, high), f.all_of([left.defined, right.defined]))
    return kleene.negation(truth) if operator in ("<", ">") else truth


def arithmetic(operator: str, operands: list[Quantity], span: Span) -> Quantity:
    counts = [operand.factors for operand in operands]
    factors = sum(counts) if operator == "*" else max(counts, default=1)
    if factors > limits.FACTORS:
        raise Mistake(f"more than {limits.FACTORS} factors", span, "multiply fewer terms")
    terms = [operand.term for operand in operands]
    exists = f.all_of(operand.defined for operand in operands)
    match operator:
        case "+":
            term = f.add((1, each) for each in terms)
        case "*":
            term = reduce(f.multiply, terms)
        case "negative":
            term = f.add([(-1, terms[0])])
        case _:
            term, exists = f.reciprocal(terms[0]), f.all_of([exists, f.negate(f.equals(terms[0], 0))])
    numbers = [term.constant, *(k for k, _ in term.terms)] if isinstance(term, f.Sum) else [term]
    if any(isinstance(n, Number) and max(abs(n.numerator), n.denominator) >= _TOO_LARGE for n in numbers):
        raise Mistake(f"this makes a number of over {limits.DIGITS:,} digits", span, "use smaller numbers")
    return Quantity(term, exists, factors)
