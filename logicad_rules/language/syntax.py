"""The syntax tree of a rule file. Terms and formulas share one tree, and grounding tells them apart."""

from dataclasses import dataclass
from typing import Any

from logicad_rules.language.diagnostics import Span
from logicad_rules.language.numbers import Number


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    span: Span


@dataclass(frozen=True, slots=True)
class Numeral:
    value: Number
    span: Span


@dataclass(frozen=True, slots=True)
class Call:
    name: Name
    arguments: tuple["Expression", ...]
    span: Span


@dataclass(frozen=True, slots=True)
class Operation:
    """`operator` is one of `not and or -> <-> = != < <= > >= in matches + * negative reciprocal`.

    `and`, `or`, `+` and `*` take any number of operands: `a - b` is `a + negative b`.
    """

    operator: str
    operands: tuple["Expression", ...]
    span: Span


@dataclass(frozen=True, slots=True)
class Quantified:
    """`quantifier` is one of `forall exists exactly at_least at_most sum`.

    The domain is a sort or a part, a set, or a call such as `neighbours(pin)`.
    """

    quantifier: str
    count: Numeral | None
    variables: tuple[Name, ...]
    domain: Name | tuple[Name, ...] | Call
    body: "Expression"
    span: Span


@dataclass(frozen=True, slots=True)
class String:
    text: str
    span: Span


Expression = Name | Numeral | String | Call | Operation | Quantified


@dataclass(frozen=True, slots=True)
class Phrase:
    """A declaration, or a piece of one. `kind` and `items` are those of its rule in `rules.lark`.

    Keywords are left out of `items`, and an optional item that is absent is None.
    """

    kind: str
    items: tuple[Any, ...]
    span: Span
