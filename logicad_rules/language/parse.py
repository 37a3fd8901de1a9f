"""A rule file's text, to its syntax tree."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

from lark import Token, Tree, UnexpectedInput

from logicad_rules import limits
from logicad_rules.language.diagnostics import Diagnostic, Source, Span
from logicad_rules.language.grammar import parser
from logicad_rules.language.numbers import exact
from logicad_rules.language.strings import unquoted
from logicad_rules.language.syntax import (
    Call,
    Name,
    Numeral,
    Operation,
    Phrase,
    Quantified,
    String,
)
from logicad_rules.language.syntax_errors import DECLARATIONS, explain_syntax_error

_DECLARATION_START = re.compile(
    rf"^(?=[^\S\n]*(?:(?:{'|'.join(word for word in DECLARATIONS if word not in ('good', 'bad', 'bits'))})"
    r"(?:[^\S\n]+(?!(?:and|or|in)\b)\w|[^\S\n]*[\"“„])|(?:good|bad)[^\S\n]*[:\"“„]|bits[^\S\n]+[0-9]))",
    re.I | re.M,
)
_PLAIN = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">=", "∀": "forall", "∃": "exists"}
_CONNECTIVES = {"implication": "->", "disjunction": "or", "conjunction": "and", "negation": "not"}
# Keywords that say something which the name of their grammar rule does not.
_TELLING = {"FUNCTIONAL", "EXTERNAL", "BULK", "PASSES", "UNKNOWN", "PHOTO"}


def parse(source: Source, problems: list[Diagnostic]) -> list[Phrase]:
    """The declarations. One with a syntax error is reported, and stands in the list as a `broken` phrase."""
    first_try: list[Diagnostic] = []
    declarations = _parse_span(Span(source, 0, len(source.text)), first_try)
    if not first_try:
        return declarations
    # Each declaration is parsed again by itself, so that one run reports the errors in all of them.
    cuts = sorted(
        {0, *(match.start() for match in _DECLARATION_START.finditer(source.text)), len(source.text)}
    )
    before = len(problems)
    declarations = []
    for start, end in pairwise(cuts):
        if len(problems) >= limits.REPORTED_ERRORS:
            return [*declarations, Phrase("unread", (), Span(source, start, cuts[-1]))]
        declarations += _parse_span(Span(source, start, end), problems)
    if len(problems) == before:
        problems.extend(first_try)
    return declarations


class _Refusal(Exception):
    """Carries a diagnostic out of the tree's recursion."""


def _parse_span(span: Span, problems: list[Diagnostic]) -> list[Phrase]:
    try:
        tree = parser("rules").parse(span.text)
        return [_Builder(span).build(child, 0) for child in tree.children]
    except UnexpectedInput as error:
        problems.append(explain_syntax_error(error, span))
    except _Refusal as refusal:
        problems.append(refusal.args[0])
    return [Phrase("broken", (), span)]


class _Builder:
    def __init__(self, within: Span) -> None:
        self._within = within

    def build(self, node: Tree[Token] | Token | None, depth: int) -> Any:
        if not isinstance(node, Tree):
            return node and self._leaf(node)
        if depth > limits.NESTING:
            while isinstance(node, Tree):
                node = next(child for child in node.children if child is not None)
            message = f"the formula is nested more than {limits.NESTING} deep"
            raise _Refusal(Diagnostic(message, self._leaf(node).span, "split it into several rules"))
        items = [self.build(child, depth + 1) for child in node.children]
        present = [item for item in items if item is not None]
        return _branch(str(node.data), items, present[0].span.to(present[-1].span))

    def _leaf(self, token: Token) -> Name | Numeral | String | Phrase:
        start = self._within.start + (token.start_pos or 0)
        span = Span(self._within.source, start, start + len(token))
        match token.type:
            case "NAME":
                return Name(str(token), span)
            case "NUMBER":
                return Numeral(exact(token), span)
            case "STRING":
                return String(token[1:-1].replace('\\"', '"'), span)
            case "TEXT":
                return String(unquoted(token), span)
            case "FACTS":
                return String(token[1:], span._replace(start=start + 1))
        return Phrase(token.type, (_PLAIN.get(token, token.lower()),), span)


def _is_keyword(item: object) -> bool:
    return isinstance(item, Phrase) and item.kind.isupper()


def _branch(kind: str, items: list[Any], span: Span) -> Any:
    operands = tuple(item for item in items if not _is_keyword(item))
    match kind, items:
        case "group", [_, inner, _]:
            return (
                replace(operands[0], span=span) if isinstance(inner, Operation | Quantified) else operands[0]
            )
        case "call", _:
            return Call(operands[0], operands[1:], span)
        case "signed", [minus, Numeral(value)]:
            return Numeral(-value if minus else value, span)
        case "unary", _:
            return Operation("negative", operands, span)
        case "addition", _:
            return _chain("+", "MINUS", "negative", items, span)
        case "multiplication", _:
            return _chain("*", "DIVIDE", "reciprocal", items, span)
        case "comparison", [_, Phrase("COMPARE", (operator,)), _]:
            return Operation(operator, operands, span)
        case "comparison", [_, Phrase("MATCHES"), _]:
            return Operation("matches", operands, span)
        case "comparison", [_, Phrase("IN"), _, _, _]:
            return Operation("in", operands, span)
        case "comparison", _:
            hint = "join them with `and`, or write `x in low .. high`"
            raise _Refusal(Diagnostic("comparisons do not chain", span, hint))
        case "formula", [_, _, _]:
            return Operation("<->", operands, span)
        case "formula", _:
            raise _Refusal(
                Diagnostic("`<->` does not chain", span, "put brackets around the side that you mean")
            )
        case (("quantified" | "total"), [Phrase(_, (quantifier,)), *_]):
            *count, variables, domain, body = operands
            members = domain.items if isinstance(domain, Phrase) else domain
            return Quantified(quantifier, count[0] if count else None, variables.items, members, body, span)
    if kind in _CONNECTIVES:
        return Operation(_CONNECTIVES[kind], operands, span)
    return Phrase(kind, tuple(item for item in items if not _is_keyword(item) or item.kind in _TELLING), span)


def _chain(operator: str, inverse_sign: str, inverse: str, items: list[Any], span: Span) -> Operation:
    rest = (
        Operation(inverse, (operand,), operand.span) if sign.kind == inverse_sign else operand
        for sign, operand in zip(items[1::2], items[2::2], strict=True)
    )
    return Operation(operator, (items[0], *rest), span)
