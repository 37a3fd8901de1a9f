"""The words that may stand at a place: keywords by the parser's state, and names by their sort."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lark import UnexpectedInput

from logicad_rules.analysis.editing.hover import about_measure
from logicad_rules.analysis.editing.index import Index
from logicad_rules.analysis.editing.lexicon import NAME, keywords, masked
from logicad_rules.language.declarations import Predicate, Sort
from logicad_rules.language.grammar import parser
from logicad_rules.language.measures import INSTANCE_MEASURES
from logicad_rules.language.words import normalise

_TYPED = re.compile(rf"(?:{NAME.pattern})?\Z")
_BINDER = r"(?:\b(?:forall|exists|(?:exactly|at_least|at_most)\s+\d+)\b|[∀∃]|\bsum\s*\()\s*"
_VARIABLES = re.compile(rf"{_BINDER}([\w\s,]+?)\s*(?:\bin\b|∈)", re.I)


class Completion(NamedTuple):
    """`label` replaces the text from `start` to the cursor.

    `role` is one of `keyword sort constant part zone predicate measure rule variable`.
    """

    label: str
    role: str
    detail: str
    start: int = 0


Offers = Iterator[Completion]


def completions(index: Index, path: Path, offset: int) -> list[Completion]:
    """Those that contain what is typed so far, and first those that start with it."""
    source = index.source_of(path)
    line = source.text[source.text.rfind("\n", 0, offset) + 1 : offset]
    if not masked(f"{line}x").endswith("x"):
        return []
    typed = _TYPED.findall(line)[0]
    start, word = offset - len(typed), typed.casefold()
    declaration = index.declaration_before(source, start)
    before = source.text[declaration.span.start : start] if declaration else ""
    offers = {each.label: each._replace(start=start) for each in _Context(index, before).offers()}
    fitting = (each for each in offers.values() if word in each.label.casefold())
    return sorted(fitting, key=lambda each: not each.label.casefold().startswith(word))


class _Context:
    """`before` is a declaration, up to the word that is being typed."""

    def __init__(self, index: Index, before: str) -> None:
        self._index, self._file, self._vocabulary = index, index.file, index.file.vocabulary
        self._before, self._code = before, masked(before).strip()

    def offers(self) -> Offers:
        state = parser("rules").parse_interactive(self._before)
        try:
            in_facts = any(token.type == "FACTS" for token in state.exhaust_lexer())
            expected = set(state.choices())  # type: ignore[no-untyped-call]
        except UnexpectedInput:
            # A mistake further up must not silence all help.
            in_facts, expected = False, {"NAME"}
        if in_facts:
            yield from self._arguments() or self._predicates()
        elif "NAME" in expected:
            yield from self._names()
        for terminal, words in keywords().items():
            if terminal in expected and terminal != "PHOTO" and not self._arguments():
                yield from _offer("keyword", words)

    def _ends(self, pattern: str) -> re.Match[str] | None:
        return re.search(rf"(?:{pattern})\Z", self._code, re.I)

    def _names(self) -> Iterable[Completion]:
        parts, zones = _offer("part", self._file.parts), _offer("zone", self._file.zones)
        match [word.lower() for word in NAME.findall(self._code)[:1]]:
            case ["rule" | "property"] if ":" in self._code:
                return self._in_formula()
            case ["example"] if self._ends(r"\bviolates|,"):
                return [Completion(rule.name, "rule", rule.text) for rule in self._file.rules]
            case ["predicate"] if self._ends(r"\([^)]*"):
                return [*self._sorts(), *_offer("sort", ("number", "real", "text"))]
            case ["predicate" | "synonym"] if self._ends(r"\{[^}]*|\bdefault|^synonym"):
                return self._constants(*self._vocabulary.sorts.values())
            case ["part"] if self._ends(":"):
                return self._sorts()
            case ["part"] if of := self._ends(r"=\s*(\w+).*\bkind\s*="):
                return self._kinds(of[1])
            case ["part"] if self._ends(r"\bwhere|\band"):
                return self._measures([*INSTANCE_MEASURES, "kind"])
            case ["part"] if self._ends(r"=|\bin"):
                return parts if self._ends("=") else zones
            case ["zone"] if self._ends(r"\bfollows"):
                return parts
            case ["reference"] if last := self._ends(rf"\b{NAME.pattern}"):
                return self._kinds(last[0])
            case ["reference"]:
                return (each for each in parts if not self._file.parts[each.label].selection)
        return ()

    def _in_formula(self) -> Offers:
        if self._ends(rf"{_BINDER}(?:\w+\s*,\s*)*"):
            return
        if self._ends(rf"{_BINDER}[\w\s,]+(?:\bin|∈)(?:\s*\w+\s*\()?"):
            yield from self._sorts()
            yield from _offer(
                "part", (name for name in self._file.parts if name in self._vocabulary.numbered)
            )
            yield from _offer("keyword", ("neighbours", "pairs"))
            return
        yield from _offer("variable", NAME.findall(" ".join(_VARIABLES.findall(self._code))))
        if self._ends(r"\{[^}]*"):
            yield from self._constants(*self._vocabulary.sorts.values())
            yield from (*_offer("part", self._file.parts), *_offer("zone", self._file.zones))
        elif arguments := self._arguments():
            yield from arguments
        else:
            compared = self._ends(r"(\w+)\s*(?:\(([^()]*)\))?\s*(?:[=!]?=|≠)")
            if compared and (predicate := self._vocabulary.predicate(compared[1])):
                yield from self._values(predicate, compared[2] or "")
            yield from self._predicates()
            yield from _offer("keyword", ("abs", "true", "false"))

    def _arguments(self) -> list[Completion]:
        """What fits the place in the brackets that are open."""
        call = self._ends(r"(\w+)\s*\(((?:[^()]|\([^()]*\))*)")
        if not (call and (predicate := self._vocabulary.predicate(call[1]))):
            return []
        given = re.sub(r"\([^()]*\)", "", call[2]).split(",")
        if len(given) <= len(predicate.arguments):
            return list(self._constants(predicate.arguments[len(given) - 1]))
        return list(self._values(predicate, given[0]))

    def _values(self, predicate: Predicate, first: str) -> Offers:
        is_kind = predicate is self._vocabulary.measures.get("kind")
        return self._kinds(first) if is_kind else self._constants(predicate.value)

    def _kinds(self, word: str) -> Offers:
        """Those of the part or, for a variable, of any part."""
        name = self._file.part_of(self._vocabulary.spelling(word.strip()) or normalise(word))
        parts = [self._file.parts[name]] if name in self._file.parts else self._file.parts.values()
        return self._constants(*(part.kinds for part in parts if part.kinds))

    def _constants(self, *sorts: Sort) -> Offers:
        for sort in sorts:
            for name in sort.constants:
                role = "part" if name in self._file.parts else "zone" if name in self._file.zones else ""
                yield Completion(name, role or "constant", role or sort.name)

    def _sorts(self) -> Offers:
        return _offer("sort", self._vocabulary.sorts)

    def _predicates(self) -> Offers:
        yield from (Completion(e.name, "predicate", e.text) for e in self._vocabulary.predicates.values())
        yield from self._measures(self._vocabulary.measures)

    def _measures(self, names: Iterable[str]) -> Offers:
        return (Completion(name, "measure", about_measure(self._index, name)[1]) for name in names)


def _offer(role: str, labels: Iterable[str]) -> Offers:
    return (Completion(label, role, role) for label in labels)
