"""What is left of a formula once some entries are known to lie in ranges."""

from collections.abc import Mapping
from fractions import Fraction
from typing import assert_never

from logicad_rules.language.numbers import INFINITY, Bound, lies_in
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
    """A formula that is equivalent wherever `known` holds, and has no atom that the ranges settle.

    If nothing changes it is the same object, so what a claim has worked out about it stays in use.
    """
    # Every check spends most of its time here, and `match` takes twice as long.
    if type(formula) is Within:
        term = formula.term
        least, most = (type(term) is Entry and known.get(term)) or range_of(term, known)
        if least is most:
            low, high = formula.low, formula.high
            return low <= least <= high if type(least) is int else lies_in(least, low, high)
        if formula.low <= least and most <= formula.high:
            return True
        if most < formula.low or formula.high < least:
            return False
        if type(term) is Entry:
            return formula
        # Substitution may cancel terms, and leave an atom that the ranges do settle.
        term = _substitute(term, known)
        return formula if term == formula.term else simplify(within(term, formula.low, formula.high), known)
    if type(formula) is And or type(formula) is Or:
        decisive, neutral = type(formula) is Or, type(formula) is And
        left, changed = [], False
        for operand in formula.operands:
            simpler = simplify(operand, known)
            if simpler is decisive:
                return decisive
            if simpler is not operand:
                changed = True
            if simpler is not neutral:
                left.append(simpler)
        if len(left) < 2:
            return left[0] if left else neutral
        return (any_of if decisive else all_of)(left) if changed else formula
    if type(formula) is Not:
        simpler = simplify(formula.operand, known)
        return formula if simpler is formula.operand else negate(simpler)
    if type(formula) is AtLeast:
        return at_least(formula.count, (simplify(operand, known) for operand in formula.operands))
    return formula


def range_of(term: Term, known: Ranges) -> Range:
    """A range that holds every value of the term: the exact value if all its entries are known exactly."""
    if isinstance(term, Entry):
        return known.get(term) or (term.sort.low, term.sort.high)
    match term:
        case Sum():
            least: Bound = term.constant
            most: Bound = term.constant
            for coefficient, each in term.terms:
                low, high = range_of(each, known)
                if low is high and least is most and coefficient in (1, -1):
                    # Arithmetic on fractions is slow, so one value is not worked out for each end.
                    least = most = least - low if coefficient < 0 else least + low if least else low
                    continue
                if coefficient != 1:
                    low, high = _times(coefficient, low), _times(coefficient, high)
                    if coefficient < 0:
                        low, high = high, low
                least, most = _plus(least, low), _plus(most, high)
            return least, most
        case int() | Fraction():
            return term, term
        case Abs(inner):
            low, high = range_of(inner, known)
            if low is high:
                return (size := -low if low < 0 else low, size)
            return max(low, -high, 0), max(-low, high)
        case Product(left, right):
            lefts, rights = range_of(left, known), range_of(right, known)
            if lefts[0] is lefts[1] and rights[0] is rights[1]:
                return (value := lefts[0] * rights[0], value)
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
        case Sum():
            terms = tuple([(coefficient, _substitute(each, known)) for coefficient, each in term.terms])
            return term if terms == term.terms else add(terms, term.constant)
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
