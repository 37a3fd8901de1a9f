"""What is left of a formula once some entries are known to lie in ranges."""

from collections.abc import Mapping
from fractions import Fraction
from typing import assert_never

from logicad_rules.language.numbers import INFINITY, Bound
from logicad_rules.theory.formulas import (
    Abs,
    And,
    AtLeast,
    Choice,
    Entry,
    Formula,
    Not,
    Or,
    Product,
    Reciprocal,
    Sum,
    Term,
    Within,
    absolute,
    add,
    all_of,
    any_of,
    at_least,
    choose,
    multiply,
    negate,
    reciprocal,
    within,
)

Range = tuple[Bound, Bound]
Ranges = Mapping[Entry, Range]


def simplify(formula: Formula, known: Ranges) -> Formula:
    """A formula that is equivalent wherever `known` holds, and has no atom that the ranges settle."""
    match formula:
        case Within():
            least, most = range_of(formula.term, known)
            if formula.low <= least and most <= formula.high:
                return True
            if most < formula.low or formula.high < least:
                return False
            # Substitution may cancel terms, and leave an atom that the ranges do settle.
            term = _substitute(formula.term, known)
            return (
                formula if term == formula.term else simplify(within(term, formula.low, formula.high), known)
            )
        case And():
            return all_of(simplify(operand, known) for operand in formula.operands)
        case Or():
            return any_of(simplify(operand, known) for operand in formula.operands)
        case Not():
            return negate(simplify(formula.operand, known))
        case AtLeast():
            return at_least(formula.count, (simplify(operand, known) for operand in formula.operands))
    return formula


def range_of(term: Term, known: Ranges) -> Range:
    """A range that holds every value of the term: the exact value if all its entries are known exactly."""
    match term:
        case Entry():
            return known.get(term) or (term.sort.low, term.sort.high)
        case Sum(terms, constant):
            least: Bound = constant
            most: Bound = constant
            for coefficient, each in terms:
                low, high = range_of(each, known)[:: 1 if coefficient > 0 else -1]
                least, most = _plus(least, _times(coefficient, low)), _plus(most, _times(coefficient, high))
            return least, most
        case int() | Fraction():
            return term, term
        case Abs(inner):
            low, high = range_of(inner, known)
            return max(low, -high, 0), max(-low, high)
        case Product(left, right):
            lefts, rights = range_of(left, known), range_of(right, known)
            corners = [_times(a, b) for a in lefts for b in rights]
            return min(corners), max(corners)
        case Reciprocal(inner):
            low, high = range_of(inner, known)
            return (-INFINITY, INFINITY) if low <= 0 <= high else (_inverse(high), _inverse(low))
        case Choice(condition, then, otherwise):
            holds = simplify(condition, known)
            if isinstance(holds, bool):
                return range_of(then if holds else otherwise, known)
            ends = (*range_of(then, known), *range_of(otherwise, known))
            return min(ends), max(ends)
    assert_never(term)


def _substitute(term: Term, known: Ranges) -> Term:
    match term:
        case Entry():
            low, high = range_of(term, known)
            return low if low == high and not isinstance(low, float) else term
        case Sum(terms, constant):
            return add(((coefficient, _substitute(each, known)) for coefficient, each in terms), constant)
        case Abs(inner):
            return absolute(_substitute(inner, known))
        case Product(left, right):
            return multiply(_substitute(left, known), _substitute(right, known))
        case Reciprocal(inner):
            return reciprocal(_substitute(inner, known))
        case Choice(condition, then, otherwise):
            return choose(simplify(condition, known), _substitute(then, known), _substitute(otherwise, known))
    return term


# An infinite end never meets an exact number in float arithmetic, which would overflow or give NaN.


def _plus(a: Bound, b: Bound) -> Bound:
    return a if isinstance(a, float) else b if isinstance(b, float) else a + b


def _times(a: Bound, b: Bound) -> Bound:
    if isinstance(a, float) or isinstance(b, float):
        return 0 if not a or not b else INFINITY if (a > 0) == (b > 0) else -INFINITY
    return a * b


def _inverse(a: Bound) -> Bound:
    return 0 if isinstance(a, float) else 1 / Fraction(a)
