"""The one view of a result, which every format renders: what is wrong, where, and why."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, Literal, NamedTuple

from logicad_rules.engine.result import Measurement, Result, Step, Verdict, Violation
from logicad_rules.engine.rules import Rules
from logicad_rules.language.diagnostics import Span
from logicad_rules.report import wording
from logicad_rules.report.layout import Layout, Mark
from logicad_rules.report.outlines import bounds

# Of lines under one label, and of facts in one line. The JSON's other fields have them all.
_MOST_SHOWN = 20
_MOST_SUMMED_UP = 3


class Cited(NamedTuple):
    """A violated rule. `source` is its file's name and its line."""

    name: str
    text: str
    source: str


class Finding(NamedTuple):
    """A fault, a doubt or an error. A note has only `details`."""

    kind: Literal["fault", "doubt", "error", "note"]
    # Each thing that is wrong, in an operator's words.
    claims: Sequence[str] = ()
    rules: Sequence[Cited] = ()
    # Lines with their labels, such as `because`. An empty label continues the one above.
    details: Sequence[tuple[str, str]] = ()
    marks: Sequence[Mark] = ()

    @property
    def text(self) -> str:
        return _sum_up(self.claims)

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "text": self.text,
            "rules": [{"name": name, "text": text, "source": source} for name, text, source in self.rules],
            "details": self.details,
            "boxes": [
                [round(min(max(side, 0), 1), 4) for side in bounds(mark.outline)]
                for mark in self.marks
                if mark.kind != "allowed"
            ],
        }


def findings_of(rules: Rules, result: Result, layout: Layout | None, notes: Sequence[str]) -> list[Finding]:
    findings = list(_faults(rules, result, layout)) if result.violations else []
    if result.verdict is Verdict.ERROR:
        findings.append(Finding("error", [result.reason or ""]))
    elif result.unreadable:
        first, *others = result.unreadable
        findings.append(Finding("doubt", [first], details=_labelled("unread", others)))
    elif result.verdict is Verdict.UNKNOWN:
        findings += _doubts(rules, result, layout)
    if result.truncated:
        notes = [*notes, "there may be more explanations, or smaller ones"]
    if notes:
        findings.append(Finding("note", details=_labelled("note", notes)))
    return findings


def summary_of(findings: Sequence[Finding]) -> str | None:
    return _sum_up([claim for finding in findings for claim in finding.claims]) or None


def _faults(rules: Rules, result: Result, layout: Layout | None) -> Iterator[Finding]:
    groups: dict[tuple[str, ...], list[Violation]] = {}
    for violation in result.violations:
        groups.setdefault(violation.rules, []).append(violation)
    fixes = _fixes(list(groups), result.repair.steps) if result.repair else {}
    missed_by_rule = _missed(result.measurements)
    likely_by_rule = _missed(_likeliest(rules, layout)) if layout and layout.observation.doubtful else {}

    for names, violations in groups.items():
        cited = [_cite(name, rule.text, rule.span) for name in names for rule in [rules.theory.rules[name]]]
        claims, marks, missed, measured = [], [], [], set()
        if missed_by_rule or likely_by_rule:
            missed = [each for name in names for each in missed_by_rule.get(name, ())]
            telling = missed or [each for name in names for each in likely_by_rule.get(name, ())]
            claims = [wording.missed_limit(rules.file, each, layout) for each in _distinct(telling)]
            marks = layout.marks_of(telling) if layout else []
            measured = {entry for each in telling for entry in each.entries}
        because = list(map(_because, violations))
        for violation, facts in zip(violations, because, strict=True):
            # A measure that misses its limit points at the fault more closely than all the facts together do.
            if measured.isdisjoint(violation.entries):
                claims.append(
                    wording.wrong_measures(rules.file, violation)
                    or f"{facts} breaks {' and '.join(map(_named, cited))}"
                )
                marks += layout.marks_around(violation.entries, violation.instances) if layout else ()
        details = _labelled("because", because)
        if missed:
            details += _labelled("measured", [wording.beside_limit(each) for each in missed])
        if names in fixes:
            details += _labelled(
                "fix", [each for each in fixes[names] if set(each.split(" and ")).difference(claims)]
            )
        yield Finding("fault", claims, cited, details, marks)


def _fixes(groups: list[tuple[str, ...]], steps: Sequence[Step]) -> dict[tuple[str, ...], list[str]]:
    """A step that mends several rules stands under the last of them."""
    last = {name: index for index, names in enumerate(groups) for name in names}
    fixes: dict[tuple[str, ...], list[str]] = {}
    for step in steps:
        fixes.setdefault(groups[max(map(last.get, step.rules, repeat(-1)))], []).append(step.text)
    return fixes


def _distinct(missed: Sequence[Measurement]) -> list[Measurement]:
    """What lacks something looks unlike the good ones too, so only the higher of the two scores is worded."""
    scores = [
        each for each in missed if each.entries[0].predicate.removesuffix("_rest") in ("unlike", "missing")
    ]
    highest = {each.entries[0].arguments: each for each in sorted(scores, key=lambda each: each.value)}
    return [each for each in missed if each not in scores or each in highest.values()]


def _missed(measurements: Iterable[Measurement]) -> dict[str, list[Measurement]]:
    by_rule = defaultdict(list)
    for each in measurements:
        if not each.ok:
            by_rule[each.rule].append(each)
    return by_rule


def _likeliest(rules: Rules, layout: Layout) -> list[Measurement]:
    """Where every reading of a doubt breaks a rule, no one value does. The overlay shows the likeliest."""
    from logicad_perception.measures.doubt import state

    values = layout.observation.values
    measurements = rules.check(state([values])).measurements
    return [each for each in measurements if all(entry in values for entry in each.entries)]


def _doubts(rules: Rules, result: Result, layout: Layout | None) -> Iterator[Finding]:
    """One for each place that is in doubt. The last has the engine's reason."""
    if result.gave_up or not result.observe:
        yield Finding("doubt", [result.reason or ""])
        return
    details = [("reason", result.reason or ""), ("observe", ", ".join(_some(result.observe)))]
    measures = {
        str(entry): entry for entry in (*rules.measures, *(layout.observation.doubtful if layout else ()))
    }
    open_entries = [measures[name] for name in result.observe if name in measures]
    if layout and (unsure := layout.unsure(open_entries)):
        for index, (outline, entries) in enumerate(unsure.items(), 1):
            claim = wording.doubt_at(rules.file, entries, outline, layout)
            yield Finding(
                "doubt", [claim], (), details * (index == len(unsure)), [layout.mark("found", outline)]
            )
        return
    claims = [
        wording.doubt(rules.file, measures[name])
        if name in measures
        else wording.open_entry(rules.file, name, result.facts)
        for name in result.observe
    ]
    yield Finding("doubt", claims, (), details, layout.marks_around(open_entries) if layout else ())


@lru_cache(4096)
def _cite(name: str, text: str, span: Span) -> Cited:
    return Cited(name, text, f"{span.source.path.name}:{span.line}")


def _named(rule: Cited) -> str:
    return f'"{rule.text}"' if rule.text else rule.name


def _because(violation: Violation) -> str:
    several = len(violation.facts) > 1
    facts = [
        f"{fact} (not seen)"
        if fact in violation.not_seen
        else f"({fact})"
        if several and " or " in fact
        else fact
        for fact in violation.facts
    ]
    return " and ".join(_some(facts))


def _labelled(label: str, lines: Sequence[str]) -> list[tuple[str, str]]:
    if len(lines) == 1:
        return [(label, lines[0])]
    return [("" if place else label, line) for place, line in enumerate(_some(lines))]


def _some(items: Sequence[str]) -> Sequence[str]:
    if len(items) <= _MOST_SHOWN + 1:
        return items
    return [*items[:_MOST_SHOWN], f"{len(items) - _MOST_SHOWN} more"]


def _sum_up(claims: Sequence[str]) -> str:
    if len(claims) == 1:
        return claims[0]
    distinct = list(dict.fromkeys(claims))
    more = len(distinct) - _MOST_SUMMED_UP
    return "; ".join(distinct[:_MOST_SUMMED_UP]) + (f"; and {more} more" if more > 0 else "")
