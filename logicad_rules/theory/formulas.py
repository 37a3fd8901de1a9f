"""Ground terms and two-valued formulas. Build them with the functions here, which fold constants.

Every entry holds a number: a constant is its index in its sort, and a relation is 0 or 1.
So one kind of atom, `Within`, serves for all of them.

Where every check passes, a `case` names only the class, as a pattern with fields takes several times as long.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from logicad_rules.language.declarations import TEXT, Sort
from logicad_rules.language.numbers import INFINITY, Bound, Number, exact


class Entry(NamedTuple):
    """One thing that can be observed, such as `left(apple)`. `sort` is that of its value."""

    predicate: str
    arguments: tuple[str, ...]
    sort: Sort

    def __str__(self) -> str:
        return f"{self.predicate}({', '.join(self.arguments)})" if self.arguments else self.predicate


@dataclass(frozen=True, slots=True)
class Sum:
    """`constant`, plus each term times its coefficient."""

    terms: tuple[tuple[Number, "Term"], ...]
    constant: Number


@dataclass(frozen=True, slots=True)
class Product:
    left: "Term"
    right: "Term"


@dataclass(frozen=True, slots=True)
class Reciprocal:
    """Its value at zero never matters: the formula around it also says that the term is not zero."""

    term: "Term"


@dataclass(frozen=True, slots=True)
class Choice:
    condition: "Formula"
    then: "Term"
    otherwise: "Term"


@dataclass(frozen=True, slots=True)
class Abs:
    term: "Term"


@dataclass(frozen=True, slots=True)
class Within:
    term: "Term"
    low: Bound
    high: Bound


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Formula"


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple["Formula", ...]


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple["Formula", ...]
    # How many of the first operands are the negated left side of a `->`, and so set no limit.
    conditions: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class AtLeast:
    count: int
    operands: tuple["Formula", ...]


Term = Number | Entry | Sum | Product | Reciprocal | Choice | Abs
Formula = bool | Within | Not | And | Or | AtLeast


def add(terms: Iterable[tuple[Number, Term]], constant: Number = 0) -> Term:
    """The sum of terms, each times its coefficient."""
    merged: dict[Term, Number] = {}
    for coefficient, term in terms:
        match term:
            case Entry():
                merged[term] = merged.get(term, 0) + coefficient
            case Sum():
                constant += coefficient * term.constant
                for factor, each in term.terms:
                    merged[each] = merged.get(each, 0) + coefficient * factor
            case int() | Fraction():
                value = term if coefficient == 1 else -term if coefficient == -1 else coefficient * term
                constant = constant + value if constant else value
            case _:
                merged[term] = merged.get(term, 0) + coefficient
    kept = tuple([(exact(coefficient), term) for term, coefficient in merged.items() if coefficient])
    if not kept:
        return exact(constant)
    return kept[0][1] if len(kept) == 1 and kept[0][0] == 1 and not constant else Sum(kept, exact(constant))


def multiply(left: Term, right: Term) -> Term:
    if isinstance(left, Number):
        return add([(left, right)])
    return add([(right, left)]) if isinstance(right, Number) else Product(left, right)


def reciprocal(term: Term) -> Term:
    return (term and exact(1 / Fraction(term))) if isinstance(term, Number) else Reciprocal(term)


def absolute(term: Term) -> Term:
    return max(term, -term) if isinstance(term, Number) else Abs(term)


def choose(condition: Formula, then: Term, otherwise: Term) -> Term:
    if isinstance(condition, bool):
        return then if condition else otherwise
    return Choice(condition, then, otherwise)


def within(term: Term, low: Bound, high: Bound) -> Formula:
    """`low <= term <= high`. On an entry, both ends are then values of its sort, or infinite."""
    match term:
        case Entry():
            sort = term.sort
            low, high = sort.low if low < sort.low else low, sort.high if high > sort.high else high
            if sort.whole:
                low = low if isinstance(low, float) else ceil(low)
                high = high if isinstance(high, float) else floor(high)
            if low == sort.low and high == sort.high:
                return True
        case int() | Fraction():
            return low <= term <= high
        case Sum(((coefficient, inner),), constant):
            low, high = _solve(low, coefficient, constant), _solve(high, coefficient, constant)
            return within(inner, low, high) if coefficient > 0 else within(inner, high, low)
        case Sum(terms, constant) if constant:
            return within(Sum(terms, 0), _solve(low, 1, constant), _solve(high, 1, constant))
    return low <= high and Within(term, low, high)


def _solve(end: Bound, coefficient: Number, constant: Number) -> Bound:
    if isinstance(end, float):
        return end if coefficient > 0 else -end
    rest = end - constant
    return exact(rest if coefficient == 1 else -rest if coefficient == -1 else Fraction(rest, coefficient))


def equals(term: Term, value: Number) -> Formula:
    return within(term, value, value)


def at_most(left: Term, right: Term) -> Formula:
    return within(add([(1, left), (-1, right)]), -INFINITY, 0)


def negate(formula: Formula) -> Formula:
    match formula:
        case bool():
            return not formula
        case Not():
            return formula.operand
        case Within() if isinstance(entry := formula.term, Entry):
            sort = entry.sort
            if sort.whole and not sort.constants and sort is not TEXT:
                if formula.low == sort.low:
                    return within(entry, formula.high + 1, INFINITY)
                if formula.high == sort.high:
                    return within(entry, -INFINITY, formula.low - 1)
    return Not(formula)


def all_of(formulas: Iterable[Formula]) -> Formula:
    return _connect(And, formulas)


def any_of(formulas: Iterable[Formula]) -> Formula:
    return _connect(Or, formulas)


def _connect(connective: type[And] | type[Or], formulas: Iterable[Formula]) -> Formula:
    decisive = connective is Or
    operands: list[Formula] = []
    for formula in formulas:
        if isinstance(formula, bool):
            if formula is decisive:
                return decisive
        elif isinstance(formula, connective):
            operands += formula.operands
        else:
            operands.append(formula)
    if len(operands) > 1:
        return connective(tuple(operands))
    return operands[0] if operands else not decisive


def implies(condition: Formula, consequence: Formula) -> Formula:
    return any_of([negate(condition), consequence])


def at_least(count: int, formulas: Iterable[Formula]) -> Formula:
    formulas = list(formulas)
    count -= sum(formula is True for formula in formulas)
    operands = tuple(formula for formula in formulas if not isinstance(formula, bool))
    if not 0 < count <= len(operands):
        return count <= 0
    if count == 1:
        return any_of(operands)
    return all_of(operands) if count == len(operands) else AtLeast(count, operands)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.operands if isinstance(formula, And) else () if formula is True else (formula,)


def walk(root: Formula | Term) -> Iterator[Formula | Term]:
    """Every node, from left to right."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        match node:
            case Entry():
                pass
            case Within():
                pending.append(node.term)
            case And() | Or() | AtLeast():
                pending += node.operands[::-1]
            case Not():
                pending.append(node.operand)
            case Sum():
                pending += [term for _, term in reversed(node.terms)]
            case Abs(inner) | Reciprocal(inner):
                pending.append(inner)
            case Product(left, right):
                pending += (right, left)
            case Choice(condition, then, otherwise):
                pending += (otherwise, then, condition)


def entries_of(root: Formula | Term) -> tuple[Entry, ...]:
    if isinstance(root, Within) and isinstance(root.term, Entry):
        return (root.term,)
    return tuple({node: None for node in walk(root) if isinstance(node, Entry)})
