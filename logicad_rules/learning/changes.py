"""What learning again has changed in the learned rules."""

from collections.abc import Collection, Iterator
from math import inf
from typing import NamedTuple

from logicad_rules import Rules
from logicad_rules.language.syntax import Expression, Numeral, Operation, Quantified


class _Line(NamedTuple):
    """A condition's text, with its ends if it is a range."""

    text: str
    low: float = -inf
    high: float = inf


def changes(old: Rules, old_names: Collection[str], new: Rules, new_names: Collection[str]) -> list[str]:
    """Whatever lets more products pass comes first."""
    before, after = _lines(old, old_names), _lines(new, new_names)
    looser, tighter = [], []
    for key, was in before.items():
        now = after.get(key)
        if now is None:
            looser.append(f"dropped from `{key[0]}`: {was.text}")
        elif now.low < was.low or now.high > was.high:
            looser.append(
                f"loosened `{key[0]}`: {now.text}, which was {was.text.removeprefix(key[2]).strip()}"
            )
        elif now != was:
            tighter.append(
                f"tightened `{key[0]}`: {now.text}, which was {was.text.removeprefix(key[2]).strip()}"
            )
    if new.file.allow_foreign and not old.file.allow_foreign:
        looser.insert(0, "dropped `closed(parts)`, as good photos show something foreign")
    return [
        *looser,
        *tighter,
        *(f"added to `{key[0]}`: {now.text}" for key, now in after.items() if key not in before),
    ]


def _lines(rules: Rules, names: Collection[str]) -> dict[tuple[str, str, str], _Line]:
    """By the rule's name, its guard and the term."""
    lines: dict[tuple[str, str, str], _Line] = {}
    for rule in rules.file.rules:
        match rule.formula:
            case Operation("->", (when, body)) if rule.name in names:
                lines |= {(rule.name, when.span.text, term): line for term, line in _conditions(body)}
            case Operation() | Quantified() as body if rule.name in names:
                lines |= {(rule.name, "", term): line for term, line in _conditions(body)}
    return lines


def _conditions(node: Expression, prefix: str = "") -> Iterator[tuple[str, _Line]]:
    text = prefix + node.span.text
    match node:
        case Operation("and", operands):
            for operand in operands:
                yield from _conditions(operand, prefix)
        case Quantified(body=body):
            yield from _conditions(body, node.span.text.partition(":")[0] + ": ")
        case Operation("in" | "=" | "<=" | ">=" as sign, (term, *ends)) if None not in map(_number, ends):
            low, high = _number(ends[0]) or 0, _number(ends[-1]) or 0
            yield (
                prefix + term.span.text,
                _Line(text, -inf if sign == "<=" else low, inf if sign == ">=" else high),
            )
        case _:
            yield text, _Line(text)


def _number(node: Expression) -> float | None:
    match node:
        case Numeral(value):
            return float(value)
        case Operation("negative", (Numeral(value),)):
            return -float(value)
    return None
