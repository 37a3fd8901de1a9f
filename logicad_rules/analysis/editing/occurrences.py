"""Every name in a rule file, with what it stands for."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from logicad_rules.analysis.editing.lexicon import BUILT_IN, NAME, masked
from logicad_rules.facts.scene import split_facts
from logicad_rules.language.declarations import TEXT
from logicad_rules.language.diagnostics import Span
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.strings import QUOTED
from logicad_rules.language.syntax import Call, Expression, Name, Operation, Phrase, Quantified, String
from logicad_rules.language.words import normalise

_CONNECTIVES = ("not", "and", "or", "->", "<->")
_FACT_WORD = rf"\b(?!(?:not|and|or|in)\b|matches\s*[\"“„]){NAME.pattern}"
# A fact's predicate may be several words. Anything in quotes outside its brackets is a pattern.
_ATOM = re.compile(rf"{QUOTED}|({_FACT_WORD}(?: +{_FACT_WORD})*)(?:\s*\(((?:{QUOTED}|[^()])*)\))?", re.I)
_ARGUMENT = re.compile(rf"(?:{QUOTED}|[^,])+")
_WORDS = re.compile(rf"[\s\"'`“„‘«]*({NAME.pattern}(?:[ -]+\w+)*)[\s\"'`“”’»]*")


class Symbol(NamedTuple):
    """`role` is one of `constant sort predicate measure rule property example variable`.

    Parts, zones, kinds and synonyms are constants, and a grid is one even where it serves as a sort.
    """

    role: str
    name: str
    # Where a variable is bound.
    binder: Span | None = None


class Occurrence(NamedTuple):
    """Of `pin_2` or `tray_1_3`, the `span` is the name of the part or the grid."""

    span: Span
    symbol: Symbol
    declares: bool = False


Found = Iterator[Occurrence]


class Resolver:
    """It follows the engine's order of look-ups. A name that nothing declares still has a symbol."""

    def __init__(self, file: RuleFile) -> None:
        self._file, self._vocabulary = file, file.vocabulary

    def declaration(self, phrase: Phrase) -> Found:
        items: tuple[Any, ...] = phrase.items
        match phrase.kind, items:
            case "sort", [name, members]:
                yield _own("sort", name)
                yield from self._constants(members.items, declares=True)
            case "synonym", [name, words]:
                yield from self._constants([name])
                yield from self._constants(map(_as_name, words.items), declares=True)
            case "predicate", [name, sorts, *options]:
                yield _own("predicate", name)
                for sort in sorts.items if sorts else ():
                    yield from self._sort(sort)
                yield from self._constants(_names(options))
            case "part", [name, kinds, _]:
                yield from self._constants([name], declares=True)
                yield from self._sort(kinds) if kinds else ()
            case (("selection" | "zone"), [name, *rest]):
                yield from self._constants([name], declares=True)
                yield from self._clauses(rest)
            case "reference", _:
                yield from self._constants(_names(items))
            case (("rule" | "property"), [name, _, formula]):
                yield _own(phrase.kind, name)
                yield from self._expression(formula, {}, is_formula=True)
            case "example", [name, _, expectation, _, *body]:
                yield _own("example", name)
                yield from self._expectation(expectation)
                yield from self._facts(body[0].span) if len(body) == 1 else ()
            case "broken", _:
                yield from self._unparsed(phrase.span)

    def _clauses(self, items: Iterable[object]) -> Found:
        for item in items:
            match item:
                case Phrase("where", conditions):
                    for measure, *rest in (each.items for each in conditions):
                        yield Occurrence(measure.span, Symbol("measure", normalise(measure.text)))
                        yield from self._constants(_names(rest))
                case _:
                    yield from self._constants(_names([item]))

    def _expectation(self, expectation: Phrase) -> Found:
        for phrase in expectation.items:
            match phrase.items:
                case [Name(text, span)]:
                    yield Occurrence(span, Symbol("rule", normalise(text)))
                case [_, Name(text) as closed] if self._vocabulary.predicate(text):
                    yield from self._predicate(closed)

    def _expression(
        self, node: Expression, bound: Mapping[str, Symbol], *, is_formula: bool = False
    ) -> Found:
        match node:
            case Name(text) if normalise(text) in bound:
                yield Occurrence(node.span, bound[normalise(text)])
            case Name():
                yield from self._predicate(node) if is_formula else self._term(node)
            case Call(name, arguments):
                yield from self._predicate(name)
                for each in arguments:
                    yield from self._expression(each, bound)
            case Operation(operator, operands):
                for each in operands:
                    yield from self._expression(each, bound, is_formula=operator in _CONNECTIVES)
            case Quantified(quantifier, _, variables, domain, body):
                inner = dict(bound)
                for variable in variables:
                    word = normalise(variable.text)
                    inner[word] = Symbol("variable", word, variable.span)
                    yield Occurrence(variable.span, inner[word], declares=True)
                yield from self._domain(domain, bound)
                yield from self._expression(body, inner, is_formula=quantifier != "sum")

    def _domain(self, domain: Name | tuple[Name, ...] | Call, bound: Mapping[str, Symbol]) -> Found:
        if isinstance(domain, tuple):
            for member in domain:
                yield from self._expression(member, bound)
            return
        for name in _names(domain.arguments if isinstance(domain, Call) else [domain]):
            yield from self._sort(name) if self._vocabulary.sort(name.text) else self._constants([name])

    def _facts(self, body: Span) -> Found:
        text, end = masked(body.text, strings=False), 0
        for fact in split_facts(text):
            start = text.index(fact, end)
            end = start + len(fact)
            for atom in _ATOM.finditer(text, start, end):
                if not atom[1]:
                    continue
                yield from self._predicate(_name_at(body, *atom.span(1)))
                predicate = self._vocabulary.predicate(atom[1])
                arguments = list(_ARGUMENT.finditer(text, *atom.span(2))) if atom[2] else []
                for argument in arguments[
                    : len(predicate.arguments) if predicate and predicate.value is TEXT else None
                ]:
                    if words := _WORDS.fullmatch(text, *argument.span()):
                        yield from self._constants([_name_at(body, *words.span(1))])

    def _unparsed(self, span: Span) -> Found:
        text = masked(span.text)
        for word in list(NAME.finditer(text))[1:]:
            name = _name_at(span, *word.span())
            if text[word.end() :].lstrip(" ").startswith("("):
                yield from self._predicate(name)
            else:
                is_sort = self._vocabulary.sort(name.text) and not self._vocabulary.meanings(name.text)
                yield from self._sort(name) if is_sort else self._term(name)

    def _term(self, name: Name) -> Found:
        if self._vocabulary.predicate(name.text) and not self._vocabulary.meanings(name.text):
            return self._predicate(name)
        return self._constants([name])

    def _predicate(self, name: Name) -> Found:
        if predicate := self._vocabulary.predicate(name.text):
            role = "predicate" if predicate.span else "measure"
            yield Occurrence(name.span, Symbol(role, normalise(predicate.name)))
        elif normalise(name.text) not in BUILT_IN:
            yield Occurrence(name.span, Symbol("predicate", normalise(name.text)))

    def _sort(self, name: Name) -> Found:
        sort = self._vocabulary.sort(name.text)
        if sort and sort.name in self._file.zones and self._file.zones[sort.name].grid:
            yield from self._constants([name])
        elif sort or normalise(name.text) not in BUILT_IN:
            yield Occurrence(name.span, Symbol("sort", normalise(name.text)))

    def _constants(self, names: Iterable[Name], *, declares: bool = False) -> Found:
        for name in names:
            spelling, numbers = self._vocabulary.spelling(name.text), 0
            if (zone := self._file.zones.get(spelling or "")) and zone.cell_of:
                spelling, numbers = zone.cell_of, 2
            elif instance := self._vocabulary.instance(name.text):
                spelling, numbers = self._vocabulary.spelling(name.text.rstrip("0123456789")), 1
                spelling = spelling or instance.part
            elif not spelling and normalise(name.text) in BUILT_IN:
                continue
            stem = re.sub(rf"(?:[\s_-]+\d+){{{numbers}}}_*$", "", name.text) if numbers else name.text
            span = name.span._replace(end=name.span.end - len(name.text) + len(stem))
            yield Occurrence(span, Symbol("constant", normalise(spelling or stem)), declares)


def _own(role: str, name: Name) -> Occurrence:
    return Occurrence(name.span, Symbol(role, normalise(name.text)), declares=True)


def _name_at(within: Span, start: int, end: int) -> Name:
    span = Span(within.source, within.start + start, within.start + end)
    return Name(span.text, span)


def _as_name(word: Name | String) -> Name:
    return word if isinstance(word, Name) else _name_at(word.span, 1, len(word.span.text) - 1)


def _names(items: Iterable[object]) -> Iterator[Name]:
    for item in items:
        if isinstance(item, Phrase):
            yield from _names(item.items)
        elif isinstance(item, Name):
            yield item
