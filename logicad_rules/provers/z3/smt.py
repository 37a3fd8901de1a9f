"""Ground formulas as SMT-LIB text, which Z3 reads many times faster than it builds terms through Python."""

from collections.abc import Iterable
from fractions import Fraction
from typing import assert_never

from logicad_rules.language.numbers import Bound
from logicad_rules.theory.evaluate import Ranges, range_of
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


class Smt:
    """Names each entry as it is first written. Users' words never reach the text."""

    def __init__(self, prefix: str = "e") -> None:
        self.names: dict[Entry, str] = {}
        self.linear = True
        self._prefix = prefix

    def script(self, formulas: Iterable[Formula], known: Ranges) -> str:
        """Assert the formulas, and declare every entry written so far within its sort or its known range."""
        assertions = "".join(map(self.assertion, formulas))
        return self.declarations(self.names, known) + assertions

    def declarations(self, entries: Iterable[Entry], known: Ranges) -> str:
        return "".join(
            f"(declare-const {(name := self.term(entry))} {'Int' if entry.sort.whole else 'Real'})"
            f"(assert {_between(name, *range_of(entry, known))})"
            for entry in entries
        )

    def assertion(self, formula: Formula) -> str:
        return f"(assert {self.formula(formula)})"

    def formula(self, formula: Formula) -> str:
        match formula:
            case Within(term, low, high):
                return _between(self.term(term), low, high)
            case And(operands):
                return f"(and {' '.join(map(self.formula, operands))})"
            case Or(operands):
                return f"(or {' '.join(map(self.formula, operands))})"
            case Not(operand):
                return f"(not {self.formula(operand)})"
            case AtLeast(count, operands):
                return f"((_ at-least {count}) {' '.join(map(self.formula, operands))})"
        return "true" if formula else "false"

    def term(self, term: Term) -> str:
        match term:
            case Entry():
                return self.names.setdefault(term, f"{self._prefix}{len(self.names)}")
            case int() | Fraction():
                return numeral(term)
            case Sum(terms, constant):
                summands = (
                    self.term(each) if k == 1 else f"(* {numeral(k)} {self.term(each)})" for k, each in terms
                )
                return f"(+ {numeral(constant)} {' '.join(summands)})"
            case Abs(inner):
                return f"(let ((x {self.term(inner)})) (ite (< x 0) (- x) x))"
            case Choice(condition, then, otherwise):
                return f"(ite {self.formula(condition)} {self.term(then)} {self.term(otherwise)})"
            case Product(left, right):
                self.linear = False
                return f"(* {self.term(left)} {self.term(right)})"
            case Reciprocal(inner):
                self.linear = False
                return f"(/ 1.0 {self.term(inner)})"
        assert_never(term)


def numeral(value: Bound) -> str:
    if value < 0:
        return f"(- {numeral(-value)})"
    return f"(/ {value.numerator}.0 {value.denominator}.0)" if isinstance(value, Fraction) else str(value)


def _between(term: str, low: Bound, high: Bound) -> str:
    if low == high:
        return f"(= {term} {numeral(low)})"
    if isinstance(low, float):
        return "true" if isinstance(high, float) else f"(<= {term} {numeral(high)})"
    return f"(<= {numeral(low)} {term}{'' if isinstance(high, float) else ' ' + numeral(high)})"
