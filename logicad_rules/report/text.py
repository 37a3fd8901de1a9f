"""Results for a person at a terminal."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import TextIO

from logicad_rules.engine.result import Measurement, Result, Verdict, Violation
from logicad_rules.engine.rules import Rules
from logicad_rules.language.diagnostics import printable
from logicad_rules.report.inspection import Inspection
from logicad_rules.report.wording import beside_limit

_VERDICT_STYLES = {
    Verdict.NORMAL: "bold green",
    Verdict.ANOMALOUS: "bold red",
    Verdict.UNKNOWN: "bold yellow",
    Verdict.ERROR: "bold magenta",
}
# Of lines under one label, and of facts in one line. The JSON has them all.
_MOST_SHOWN = 20


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


class TextReport:
    def __init__(self, rules: Rules, *, colour: bool) -> None:
        self._rules = rules.theory.rules
        self._colour = colour
        self._heading = cache(self._rule_heading)

    def lines(self, inspection: Inspection) -> str:
        result = inspection.result
        verdict = self._styled(result.verdict.upper(), _VERDICT_STYLES[result.verdict])
        first = f"{printable(inspection.input)}  {verdict}"
        if result.verdict is Verdict.ERROR:
            return f"{first}  {printable(result.reason or '')}\n"
        notes = inspection.details.get("notes")
        lines = [
            first,
            *self._violations(result),
            *self._labelled("reason", [result.reason] if result.reason else []),
            *self._labelled(
                "unread", [each for each in result.unreadable if each not in (result.reason or "")]
            ),
            *self._labelled("observe", [_joined(result.observe, ", ")] if result.observe else []),
            *self._labelled("note", notes if isinstance(notes, list) else []),
            *self._labelled("note", ["there may be more explanations, or smaller ones"] * result.truncated),
        ]
        return "\n".join(lines) + "\n"

    def _violations(self, result: Result) -> Iterator[str]:
        groups = [
            (rules, list(group)) for rules, group in groupby(result.violations, lambda each: each.rules)
        ]
        # A step that mends several rules stands under the last of them.
        place = {rule: index for index, (rules, _) in enumerate(groups) for rule in rules}
        fixes: list[list[str]] = [[] for _ in groups]
        for step in result.repair.steps if result.repair else ():
            fixes[max((place[rule] for rule in step.rules if rule in place), default=-1)].append(step.text)
        for (rules, violations), fix in zip(groups, fixes, strict=True):
            yield from map(self._heading, rules)
            yield from self._labelled("because", [_because(each) for each in violations])
            missed = [each for each in result.measurements if not each.ok and each.rule in rules]
            yield from self._labelled("measured", [_beside_limit(each) for each in missed])
            yield from self._labelled("fix", fix)

    def _rule_heading(self, name: str) -> str:
        rule = self._rules[name]
        text = f": {printable(rule.text)}" if rule.text else ""
        place = self._styled(printable(f"{rule.span.source.path.name}:{rule.span.line}"), "dim")
        return f"  {self._styled(name, 'bold')}{text}      {place}"

    def _labelled(self, label: str, lines: Sequence[str]) -> Iterator[str]:
        for index, line in enumerate(_some(lines)):
            yield f"    {self._styled(('' if index else label).ljust(8), 'cyan')} {printable(line)}"

    def _styled(self, text: str, style: str) -> str:
        if not self._colour:
            return text
        from rich.style import Style

        return Style.parse(style).render(text)


def _because(violation: Violation) -> str:
    several = len(violation.facts) > 1
    return _joined(
        [
            f"{fact} (not seen)"
            if fact in violation.not_seen
            else f"({fact})"
            if several and " or " in fact
            else fact
            for fact in violation.facts
        ],
        " and ",
    )


def _beside_limit(measurement: Measurement) -> str:
    return f"{measurement.term} is {beside_limit(measurement.value, measurement.limit)}"


def _joined(items: Sequence[str], separator: str) -> str:
    return separator.join(_some(items))


def _some(items: Sequence[str]) -> Sequence[str]:
    return (
        items if len(items) <= _MOST_SHOWN + 1 else [*items[:_MOST_SHOWN], f"{len(items) - _MOST_SHOWN} more"]
    )
