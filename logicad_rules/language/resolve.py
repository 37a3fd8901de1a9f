"""A syntax tree, to checked declarations. They may stand in any order."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from logicad_rules.errors import LogicadError
from logicad_rules.language.declarations import Example, Rule
from logicad_rules.language.diagnostics import Span
from logicad_rules.language.includes import Reader, Sources, portable
from logicad_rules.language.resolve_parts import Layout
from logicad_rules.language.resolve_vocabulary import declare_predicate, declare_sort, declare_synonyms
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.scope import Mistake, Scope, declared_twice
from logicad_rules.language.syntax import Name, Phrase, String
from logicad_rules.language.words import normalise

CLOSED_PARTS = "closed(parts)"


def resolve(path: Path, content: bytes, scope: Scope, read: Reader) -> RuleFile:
    """What can be made of the file. Its mistakes go to `scope.problems`."""
    sources = Sources(scope.problems, read)
    found: dict[str, list[Phrase]] = defaultdict(list)
    for declaration in sources.declarations(path, content):
        found[declaration.kind].append(declaration)
    if not found and not scope.problems:
        raise LogicadError(f"the rule file `{path}` is empty")
    for declaration in found["broken"] + found["unread"]:
        scope.excuse(declaration)
    for declaration in found["product"][1:] + found["scale"][1:] + found["bits"][1:]:
        scope.report(Mistake(f"a second `{declaration.kind}`", declaration.span, "keep only one"))

    layout = Layout(scope)
    steps: dict[str, Callable[[Phrase], None]] = {
        "sort": partial(declare_sort, scope),
        "zone": layout.declare_zone,
        "part": layout.declare_part,
        "selection": layout.declare_selection,
        "good": layout.declare_photos,
        "bad": layout.declare_photos,
        "synonym": partial(declare_synonyms, scope),
        "reference": layout.declare_reference,
        "scale": layout.declare_scale,
        "bits": layout.declare_bits,
        "inspect": layout.declare_clip,
        "ignore": layout.declare_clip,
        "allow": layout.declare_allowance,
        "predicate": partial(declare_predicate, scope),
    }
    for kind, declare in steps.items():
        if kind == "synonym":
            layout.finish([declaration.items[0].text for declaration in found["predicate"]])
        for declaration in found[kind]:
            with scope.reporting(declaration):
                declare(declaration)

    rules = (*_formulas(scope, found["rule"]), *_implied_rules(scope, layout))
    return RuleFile(
        product=found["product"][0].items[0].text if found["product"] else path.stem,
        sources=tuple(sources.read.values()),
        sha256=sources.hash.hexdigest(),
        vocabulary=scope.vocabulary,
        rules=rules,
        properties=tuple(_formulas(scope, found["property"])),
        examples=tuple(_examples(scope, found["example"], rules)),
        asks=tuple(step.text for ask in found["ask"] for step in ask.items),
        focuses=tuple(phrase.text for focus in found["focus"] for phrase in focus.items),
        parts=layout.parts,
        zones=layout.zones,
        references=tuple(layout.references),
        good=tuple(layout.photos["good"]),
        bad=tuple(layout.photos["bad"]),
        millimetres_per_pixel=layout.millimetres_per_pixel,
        bits=layout.bits,
        inspect=tuple(layout.clips["inspect"]),
        ignore=tuple(layout.clips["ignore"]),
        allow_foreign=layout.allow_foreign,
    )


def _report_repeated_names(scope: Scope, declarations: list[Phrase]) -> None:
    first: dict[str, Span] = {}
    for name in (declaration.items[0] for declaration in declarations):
        if first.setdefault(normalise(name.text), name.span) != name.span:
            scope.report(declared_twice(name, first[normalise(name.text)]))


def _formulas(scope: Scope, declarations: list[Phrase]) -> Iterator[Rule]:
    _report_repeated_names(scope, declarations)
    for name, text, formula in (declaration.items for declaration in declarations):
        yield Rule(name.text, text.text if text else "", formula, name.span)


def _implied_rules(scope: Scope, layout: Layout) -> Iterator[Rule]:
    for predicate in scope.vocabulary.predicates.values():
        if predicate.closed is not None and predicate.span:
            yield Rule(f"closed({predicate.name})", "Nothing but what is listed", None, predicate.span)
    first_part = next(iter(layout.parts.values()), None)
    if first_part and first_part.span and not layout.allow_foreign:
        yield Rule(CLOSED_PARTS, "Nothing that the references do not show", None, first_part.span)


def _examples(scope: Scope, declarations: list[Phrase], rules: tuple[Rule, ...]) -> Iterator[Example]:
    _report_repeated_names(scope, declarations)
    rule_names = {normalise(rule.name): rule.name for rule in rules}
    for declaration in declarations:
        name, text_before, expectation, text_after, *_, body = declaration.items
        violates = []
        for phrase in expectation.items:
            if phrase.kind == "rule_name":
                first, *inner = phrase.items
                named = Name(first.text + "".join(f"({each.text})" for each in inner), phrase.span)
                if normalise(named.text) in rule_names:
                    violates.append(rule_names[normalise(named.text)])
                else:
                    scope.report(
                        scope.unknown("rule", named, rule_names.values(), "name a rule of this file")
                    )
        verdict = {"PASSES": "normal", "UNKNOWN": "unknown"}.get(expectation.items[0].kind, "anomalous")
        text: String | None = text_before or text_after
        is_photo = len(declaration.items) > 5
        facts, photo = (None, portable(body.text)) if is_photo else (body.text, None)
        yield Example(
            name.text, text.text if text else "", verdict, tuple(violates), facts, photo, name.span, body.span
        )
