"""Ground formulas in the syntax of facts and rules."""

from fractions import Fraction
from typing import assert_never

from logicad_rules.language.declarations import NUMBER, TEXT, TRUTH
from logicad_rules.language.numbers import INFINITY, Bound, show
from logicad_rules.language.strings import Pattern, decode, quoted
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
)


def show_value(entry: Entry, value: Bound) -> str:
    if entry.sort is TEXT:
        return quoted(decode(int(value)))
    return entry.sort.constants[int(value)] if entry.sort.constants else show(value)


def show_fact(entry: Entry, low: Bound, high: Bound) -> str:
    """The fact that the entry lies in a range. Only a count's range may lack an upper end."""
    if entry.sort is TRUTH:
        return str(entry) if low else f"not {entry}"
    if isinstance(entry.sort, Pattern):
        return f'{"" if low else "not "}{entry} matches "{entry.sort.name}"'
    if low == high or (low, high) == (1, INFINITY):
        value = show_value(entry, low) if low == high else "irrel"
        return f"{entry.predicate}({', '.join((*entry.arguments, value))})"
    if high == INFINITY and entry.sort is NUMBER:
        return f"not {entry} in 0 .. {low - 1}"
    return f"{entry} in {show(low)} .. {show(high)}"


def show_range(low: Bound, high: Bound) -> str:
    """What follows a term, as in `= 2`, `>= 1` or `in 350 .. 430`."""
    if low == high:
        return f"= {show(low)}"
    if low == -INFINITY or high == INFINITY:
        return f">= {show(low)}" if high == INFINITY else f"<= {show(high)}"
    return f"in {show(low)} .. {show(high)}"


def show_term(term: Term) -> str:
    match term:
        case Entry():
            return str(term)
        case int() | Fraction():
            return show(term)
        case Sum(terms, constant):
            signed = [
                (k < 0, show_term(t) if abs(k) == 1 else f"{show(max(k, -k))} * {_factor(t)}")
                for k, t in terms
            ]
            signed += [(constant < 0, show(max(constant, -constant)))] if constant else []
            text = " ".join(f"{'-' if negative else '+'} {each}" for negative, each in signed)
            return text.removeprefix("+ ") if text[0] == "+" else "-" + text[2:]
        case Product(left, Reciprocal(right)):
            return f"{_factor(left)} / {_factor(right)}"
        case Product(left, right):
            return f"{_factor(left)} * {_factor(right)}"
        case Reciprocal(inner):
            return f"1 / {_factor(inner)}"
        case Abs(inner):
            return f"abs({show_term(inner)})"
        case Choice(condition, then, otherwise):
            return f"(if {show_formula(condition)} then {show_term(then)} else {show_term(otherwise)})"
    assert_never(term)


def _factor(term: Term) -> str:
    return f"({show_term(term)})" if isinstance(term, Sum | Product | Reciprocal) else show_term(term)


def show_formula(formula: Formula) -> str:
    match formula:
        case bool():
            return str(formula).lower()
        case Within(Entry() as entry, low, high) if low == high:
            return show_fact(entry, low, high)
        case Within(term, low, high):
            return f"{show_term(term)} {show_range(low, high)}"
        case Not(operand):
            return f"not {_operand(operand)}"
        case And(operands) | Or(operands):
            return (" and " if isinstance(formula, And) else " or ").join(map(_operand, operands))
        case AtLeast(count, operands):
            return f"at_least {count} of ({'; '.join(map(show_formula, operands))})"
    assert_never(formula)


def _operand(formula: Formula) -> str:
    return f"({show_formula(formula)})" if isinstance(formula, And | Or) else show_formula(formula)
