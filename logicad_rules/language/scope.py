"""Looking names up in a rule file, with a diagnostic for each that is wrong."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from logicad_rules import limits
from logicad_rules.language.declarations import Sort
from logicad_rules.language.diagnostics import Diagnostic, Span, listing, suggest
from logicad_rules.language.syntax import Name, Phrase
from logicad_rules.language.vocabulary import Vocabulary
from logicad_rules.language.words import normalise

_RESERVED = {"not", "and", "or", "in", "forall", "exists", "exactly", "at_least", "at_most", "irrel"}


class Mistake(Exception):
    """Abandons the declaration or formula at hand. It has no diagnostic if an earlier one is its cause."""

    def __init__(self, message: str = "", span: Span | None = None, hint: str = "") -> None:
        self.diagnostic = span and Diagnostic(message, span, hint)


class Scope:
    def __init__(self, vocabulary: Vocabulary, problems: list[Diagnostic]) -> None:
        self.vocabulary = vocabulary
        self.problems = problems
        self._excused: set[str] = set()
        self._excuse_all = False

    @contextmanager
    def reporting(self, declaration: Phrase | None = None) -> Iterator[None]:
        """Record a mistake and go on, so that one run finds them all."""
        try:
            yield
        except Mistake as mistake:
            self.report(mistake)
            if declaration and isinstance(declaration.items[0], Name):
                self._excused.add(normalise(declaration.items[0].text))

    def report(self, mistake: Mistake) -> None:
        # A quantifier meets the same mistake once for each member.
        diagnostic = mistake.diagnostic
        if diagnostic and not self._full and all(diagnostic.span != each.span for each in self.problems):
            self.problems.append(diagnostic)

    @property
    def _full(self) -> bool:
        return len(self.problems) >= limits.REPORTED_ERRORS

    def excuse(self, unparsed: Phrase) -> None:
        """Keep quiet about unknown names that a declaration which could not be read may declare."""
        words = [normalise(word) for word in re.findall(r"\w+", re.sub("#.*", "", unparsed.span.text))]
        self._excuse_all |= unparsed.kind == "unread"
        self._excused.update(words[:2] if words[:1] in (["rule"], ["property"], ["example"]) else words)

    def unknown(self, what: str, name: Name, known: Iterable[str], otherwise: str) -> Mistake:
        if self._full or self._excuse_all or normalise(name.text) in self._excused:
            return Mistake()
        if any(name.span == each.span for each in self.problems):
            return Mistake()
        return Mistake(f"unknown {what} `{name.text}`", name.span, suggest(name.text, known, otherwise))

    def sort(self, name: Name) -> Sort:
        sort = self.vocabulary.sort(name.text)
        if sort is None:
            known = [*self.vocabulary.sorts, "number", "real", "text"]
            raise self.unknown("sort", name, known, f"declare it: `sort {name.text}: first, second`")
        return sort

    def constant(self, name: Name, sort: Sort | None = None) -> str:
        meanings = self.vocabulary.meanings(name.text, sort)
        if len(meanings) == 1:
            return meanings[0]
        if meanings:
            if sort is None and meanings[0] == self.vocabulary.spelling(name.text):
                return meanings[0]
            raise Mistake(
                f"`{name.text}` may mean {listing(meanings)}", name.span, "name the one that you mean"
            )
        if normalise(name.text) == "irrel":
            hint = "it stands only for a count, as in `left(nut, irrel)`"
            raise Mistake("`irrel` is not allowed here", name.span, hint)
        if sort is None:
            known = (constant for each in self.vocabulary.sorts.values() for constant in each.constants)
            raise self.unknown("name", name, known, "declare it in a `sort`")
        if self.vocabulary.meanings(name.text):
            raise wrong_sort(name.text, name.span, sort)
        raise self.unknown(sort.name, name, sort.constants, _members(sort))

    def one_of(self, what: str, name: Name, *groups: Collection[str]) -> str:
        """A constant from any of the groups. Only a diagnostic lists them all, as that may take long."""
        meant = [
            each for each in self.vocabulary.meanings(name.text) if any(each in group for group in groups)
        ]
        return self.constant(name, Sort.of(what, tuple(meant or dict.fromkeys(chain(*groups)))))

    def declare(self, name: Name, siblings: dict[str, Span]) -> str:
        """Declare a constant that must differ from its `siblings`. Other sorts may have it too."""
        unreserved(name)
        constant = self.vocabulary.add_constant(name.text)
        if normalise(constant) != normalise(name.text):
            hint = "words match up to case, underscores and plural; rename one of them"
            raise Mistake(f"`{name.text}` and `{constant}` are the same word", name.span, hint)
        if constant in siblings:
            raise declared_twice(name, siblings[constant])
        siblings[constant] = name.span
        return constant


def unreserved(name: Name, also: Sequence[str] = ()) -> str:
    if normalise(name.text) in (*_RESERVED, *also, ""):
        raise Mistake(f"`{name.text}` is reserved", name.span, "choose another name")
    return name.text


def declared_twice(name: Name, first: Span | None) -> Mistake:
    hint = (
        f"it is first declared at {first}; rename or remove one"
        if first
        else "it is built in; choose another name"
    )
    return Mistake(f"`{name.text}` is already declared", name.span, hint)


def wrong_sort(what: str, span: Span, sort: Sort) -> Mistake:
    return Mistake(f"`{what}` is not of the sort `{sort.name}`", span, _members(sort))


def _members(sort: Sort) -> str:
    return (
        f"expected one of {listing(sort.constants)}"
        if sort.constants
        else f"the file declares no {sort.name}"
    )
