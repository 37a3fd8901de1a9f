"""Lint of the declarations: what no rule uses, and what the photos do not show."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from logicad_rules.analysis.lint.findings import Check, Finding
from logicad_rules.analysis.space import declared_entries
from logicad_rules.analysis.subformulas import nodes
from logicad_rules.engine.rules import Rules
from logicad_rules.errors import LogicadError
from logicad_rules.language.diagnostics import Span, listing
from logicad_rules.language.measures import MEASURES
from logicad_rules.language.pins import file_sha256
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.syntax import Name, Quantified
from logicad_rules.theory.entries import is_closed, is_measure, observed
from logicad_rules.theory.theory import Theory

_MOST_NAMED = 1_000


def unused(rules: Rules) -> Iterator[Finding]:
    """An included file serves others too, so what it declares need not be used."""
    for what, name, span, hint in (*_words(rules), *_layout(rules)):
        if span and span.source is rules.file.sources[0]:
            yield Finding(Check.UNUSED, f"no rule uses the {what} `{name}`", span, hint)


def _words(rules: Rules) -> Iterator[tuple[str, str, Span | None, str]]:
    file, vocabulary = rules.file, rules.file.vocabulary
    predicates = vocabulary.predicates.values()
    mentioned = {entry.predicate for entry in rules.theory.entries}
    for predicate in predicates:
        if predicate.name not in mentioned and predicate.closed is None:
            yield "predicate", predicate.name, predicate.span, "any value passes; write a rule, or remove it"

    written = [
        node for rule in (*file.rules, *file.properties) if rule.formula for node in nodes(rule.formula)
    ]
    domains = [node.domain for node in written if isinstance(node, Quantified)]
    names = [name for each in domains if not isinstance(each, tuple) for name in nodes(each)]
    whole = {vocabulary.sort(name.text) for name in names if isinstance(name, Name)}
    whole |= {predicate.value for predicate in predicates} | {part.kinds for part in file.parts.values()}
    named = {word for entry in rules.theory.entries for word in entry.arguments}
    named.update(word for predicate in predicates for word in predicate.closed or ())
    for scene in (rules.scene(example.facts) for example in file.examples if example.facts):
        named.update(word for fact in scene.stated for entry in fact.entries for word in entry.arguments)
    for sort in vocabulary.sorts.values():
        users = [predicate for predicate in predicates if sort in predicate.arguments]
        if sort in whole or sort.name in file.zones:
            continue
        if not users:
            yield "sort", sort.name, sort.span, "use it in a predicate, or remove it"
        elif all(predicate.closed is not None for predicate in users):
            # Elsewhere its entries are reported, as no rule constrains them.
            hint = "`closed` rejects it like any unknown word; list it there, or remove it"
            yield from (("constant", each, sort.span, hint) for each in sort.constants if each not in named)


def _layout(rules: Rules) -> Iterator[tuple[str, str, Span | None, str]]:
    file = rules.file
    used = {name for entry in rules.measures for name in found_through(file, entry.arguments)}
    for part in file.parts.values():
        if part.name not in used:
            measure = "area" if part.bulk else "count"
            hint = f"a product passes without it; add a rule on `{measure}({part.name})`, or remove it"
            yield "part", part.name, part.span, hint
    grids = {file.zones[name].cell_of for name in used & file.zones.keys()}
    for zone in file.zones.values():
        if zone.cell_of is None and zone.name not in used and zone.name not in grids:
            yield "zone", zone.name, zone.span, "measure something in it, or remove it"


def found_through(file: RuleFile, names: tuple[str | None, ...]) -> Iterator[str]:
    """These parts and zones, and those that select or place them."""
    for name in map(file.part_of, filter(None, names)):
        yield name
        if zone := file.zones.get(name):
            yield from found_through(file, (zone.follows,))
        elif name in file.parts and (selection := file.parts[name].selection):
            yield from found_through(file, (selection.of, selection.zone))


def unconstrained(theory: Theory) -> Iterator[Finding]:
    file = theory.file
    entries = set(map(observed, theory.entries))
    mentioned = {entry.predicate for entry in entries}
    for predicate in file.vocabulary.predicates.values():
        if predicate.span and (predicate.name in mentioned or predicate.closed is not None):
            free = (e for e in declared_entries(predicate) if e not in entries and not is_closed(file, e))
            if names := [str(entry) for entry in islice(free, _MOST_NAMED)]:
                hint = "any value passes; write a rule, or leave it out of a `closed {…}` list to forbid it"
                yield Finding(
                    Check.UNCONSTRAINED, f"no rule constrains {listing(names, 4)}", predicate.span, hint
                )


def unmarked(file: RuleFile) -> Iterator[Finding]:
    """Marks in a file of their own might be any, and a file without references takes a user's detections."""
    if not file.references or any(reference.marks_file for reference in file.references):
        return
    marks = [mark for reference in file.references for mark in reference.marks]
    for part in file.parts.values():
        shown = {mark.kind for mark in marks if mark.part == part.name}
        if part.selection or part.span is None:
            continue
        if not shown:
            hint = f'mark it on a good photo: `reference "good.png": {part.name} at LEFT, TOP, RIGHT, BOTTOM`'
            yield Finding(Check.UNMARKED, f"no reference shows the part `{part.name}`", part.span, hint)
        elif part.kinds and (missing := [kind for kind in part.kinds.constants if kind not in shown]):
            message = f"no reference shows `{part.name}` of the kind {listing(missing)}"
            hint = "a kind that is not marked is never reported; add a reference for it, or remove it"
            yield Finding(Check.UNMARKED, message, part.span, hint)


def photo_flaws(theory: Theory) -> Iterator[Finding]:
    """Only photos that lie beside the rule file are held against their pins."""
    file = theory.file
    compared = [
        (entry, MEASURES[entry.predicate], clause.rule.span)
        for clause in theory.clauses
        for entry in clause.entries
        if is_measure(file, entry)
    ]
    for check, label, lacking in (
        (Check.NO_GOOD_PHOTOS, "good", [each for each in compared if each[1].needs_good and not file.good]),
        (Check.NO_BAD_PHOTOS, "bad", [each for each in compared if each[1].needs_bad and not file.bad]),
    ):
        for entry, _, span in lacking[:1]:
            message = f"`{entry}` compares with the {label} photos, and the file names none"
            hint = f'the rule stays `unknown` on every photo; add `{label} "FOLDER"`'
            yield Finding(check, message, span, hint)
    for photo in (*file.references, *file.good, *file.bad):
        if photo.sha256 and photo.path().is_file() and not sha256_of(photo.path()).startswith(photo.sha256):
            message = f"`{photo.photo}` is not the photo that this `sha256` pins"
            yield Finding(
                Check.STALE_PIN, message, photo.span, "restore the photo, or check it and pin it anew"
            )


def sha256_of(path: Path) -> str:
    try:
        return file_sha256(path)
    except OSError as error:
        raise LogicadError(f"cannot read `{path}`: {error.strerror}") from None
