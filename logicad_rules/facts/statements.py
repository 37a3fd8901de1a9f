"""The text of one fact, to literals about entries."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any, NamedTuple

from lark import Tree, UnexpectedInput

from logicad_rules import limits
from logicad_rules.errors import LogicadError
from logicad_rules.language import strings
from logicad_rules.language.declarations import NUMBER, TEXT, Predicate, Sort
from logicad_rules.language.grammar import parser
from logicad_rules.language.numbers import INFINITY, Bound, Number, exact
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.words import normalise
from logicad_rules.theory.entries import NoSuchMeasure, entry_of
from logicad_rules.theory.formulas import Entry

# A decimal, or a fraction such as `1/3`. The lengths keep arithmetic quick.
_NUMBER = re.compile(
    r"[-+−]?(?:(?:\d{1,200}(?:\.\d{0,60})?|\.\d{1,60})(?:[eE][+-]?\d{1,2})?|\d{1,200}/[1-9]\d{0,200})", re.A
)
# Most facts are one plain atom. This gives the parser's tree for those, in a tenth of its time.
_PLAIN_ATOM = re.compile(r"(?!not\b)([a-z]\w*)(\([^()\"“„]*\))", re.A | re.I)
# Such an atom, or anything in brackets that holds brackets only one deep.
_OPERAND = r"(?!not\b)[a-z]\w*\([^()\"“„]*\)|\((?:[^()\"“„]|\([^()\"“„]*\))*\)"
_OPERANDS = re.compile(_OPERAND, re.A | re.I)
_PLAIN_CHAIN = re.compile(rf"(?:{_OPERAND})( or | and )(?:{_OPERAND})(?:\1(?:{_OPERAND}))*", re.A | re.I)
_ARGUMENT = re.compile(rf",(\s*(?:{strings.QUOTED})\s*(?=,|$)|[^,]*)")
_QUOTES = "\"'`“”„‘’«»"


class Unreadable(Exception):
    """The argument says why."""


class Literal(NamedTuple):
    """The entry lies in a range, or does not. `words` are those it was counted under, if that matters."""

    entry: Entry
    low: Bound
    high: Bound
    positive: bool
    words: tuple[str, ...] | None

    @property
    def entries(self) -> tuple[Entry, ...]:
        return (self.entry,)

    @property
    def atoms(self) -> int:
        return 1

    def without_words(self) -> "Literal":
        return Literal(self.entry, self.low, self.high, self.positive, None)


@dataclass(frozen=True)
class Nothing:
    entries: tuple[Entry, ...] = ()

    atoms = 1


@dataclass(unsafe_hash=True, slots=True)
class Compound:
    parts: tuple["Statement", ...]
    entries: tuple[Entry, ...] = field(init=False, compare=False)
    atoms: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        entries: list[Entry] = []
        self.atoms = 0
        for part in self.parts:
            entries += part.entries
            self.atoms += part.atoms
        self.entries = tuple(dict.fromkeys(entries))


class Both(Compound):
    pass


class Either(Compound):
    pass


Statement = Literal | Nothing | Compound


def join(connective: type[Compound], statements: Iterable[Statement]) -> Statement:
    """Without repeats, except of an `or`: two that read alike may be about two things, and differ."""
    parts: dict[object, Statement] = {}
    for each in statements:
        for part in each.parts if type(each) is connective else (each,):
            parts[len(parts) if type(part) is Either else part] = part
    return connective(tuple(parts.values())) if len(parts) != 1 else parts.popitem()[1]


def parse_fact(text: str) -> Tree[Any]:
    if len(text) > limits.FACT_CHARACTERS:
        raise Unreadable(f"it is longer than {limits.FACT_CHARACTERS:,} characters")
    if plain := _PLAIN_ATOM.fullmatch(text):
        return Tree("atom", [*plain.groups(), None, None, None])
    try:
        return parser("facts").parse(text)
    except UnexpectedInput:
        raise Unreadable(_syntax_hint(text)) from None


def plain_chain(text: str) -> tuple[type[Compound], list[str]]:
    """The operands of a fact that only joins plain ones, by `and` alone or by `or` alone."""
    if not (chain := " " in text and _PLAIN_CHAIN.fullmatch(text)):
        return Both, []
    operands = [each[1:-1].strip() if each[0] == "(" else each for each in _OPERANDS.findall(text)]
    return Either if chain[1].lower() == " or " else Both, operands


def _syntax_hint(text: str) -> str:
    keyword = re.search(r"\bin\b", text)
    if keyword and re.search(r"\d,\d", text[keyword.end() :]):
        return "decimals take a point, not a comma"
    if re.search(r"[∀∃]|^(?:forall|exists)\b", text):
        return "quantifiers are for rules; state a fact about each thing"
    if sign := re.search(r"[=<>≠≤≥]+", text):
        return f"a fact has no `{sign[0]}`; write `left(apple, 1)` or `left(apple) in 1 .. 3`"
    return "a fact looks like `left(apple, 1)`, and ends at a line break or `;`"


def read_statement(file: RuleFile, text: str) -> Statement:
    return _statement(file, parse_fact(text), positive=True, depth=0)


def _statement(file: RuleFile, tree: Any, *, positive: bool, depth: int) -> Statement:
    if depth > limits.NESTING:
        raise Unreadable(f"it is nested more than {limits.NESTING} deep")
    if tree.data == "atom":
        *name, brackets, low, high, pattern = tree.children
        words = _ARGUMENT.findall(f",{brackets[1:-1]}") if brackets and brackets[1:-1].strip() else []
        words = list(map(str.strip, words))
        if pattern:
            return _matching(file, " ".join(name), words, None if low else pattern[1:-1], positive=positive)
        return _atom(file, " ".join(name), words, low and (low, high), positive=positive)
    if tree.data == "negated":
        return _statement(file, tree.children[0], positive=not positive, depth=depth + 1)
    parts = (_statement(file, child, positive=positive, depth=depth + 1) for child in tree.children)
    return limited_join(Both if (tree.data == "conjunction") == positive else Either, parts)


def _unquoted(word: str) -> str:
    """Only one pair of quotes goes, for `5"` is not 5 of whatever unit the rules use, nor is `"A'"` A."""
    is_quoted = len(word) > 1 and word[0] in _QUOTES and word[-1] in _QUOTES
    return word[1:-1].strip() if is_quoted else word


def too_many_atoms(what: str, most: int) -> LogicadError:
    return LogicadError(f"with each meaning of its words, {what} is over the limit of {most:,} atoms")


def limited_join(connective: type[Compound], statements: Iterable[Statement]) -> Statement:
    parts, atoms = [], 0
    for statement in statements:
        atoms += statement.atoms
        if atoms > limits.FACT_ATOMS:
            # Were the fact only unreadable, each of a thousand like it would take as long to find so.
            raise too_many_atoms("a fact", limits.FACT_ATOMS)
        parts.append(statement)
    return join(connective, parts)


def _atom(
    file: RuleFile, name: str, words: list[str], ends: tuple[str, str] | None, *, positive: bool
) -> Statement:
    predicate = file.vocabulary.predicate(name)
    if predicate is None:
        if normalise(name) == "nothing" and positive and not words and not ends:
            return Nothing()
        raise Unreadable(f"unknown predicate `{name}`")
    arity = len(predicate.arguments) + (predicate.functional and not ends)
    if len(words) != arity:
        split_decimal = len(words) == arity + 1 > 1 and words[-1].isdigit() and _NUMBER.fullmatch(words[-2])
        cause = "; decimals take a point, not a comma" if split_decimal else ""
        raise Unreadable(
            f"`{predicate.name}` takes {arity} argument{'s' * (arity != 1)}, not {len(words)}{cause}"
        )
    meanings = list(islice(_meanings(file, predicate, words, ends, positive=positive), limits.FACT_ATOMS + 1))
    return meanings[0] if len(meanings) == 1 else limited_join(Either, meanings)


def _matching(
    file: RuleFile, name: str, words: list[str], written: str | None, *, positive: bool
) -> Statement:
    predicate = file.vocabulary.predicate(name)
    patterns = file.vocabulary.patterns.get(predicate.name, []) if predicate else []
    pattern = next((each for each in patterns if each.name == written), None)
    if pattern is None:
        raise Unreadable(f"no rule holds `{name}` against this pattern; state the text itself")
    texts = _atom(file, name, [*words, '""'], None, positive=True)
    answer = int(positive)
    return join(
        Either, [Literal(each._replace(sort=pattern), answer, answer, True, None) for each in texts.entries]
    )


def _meanings(
    file: RuleFile, predicate: Predicate, words: list[str], ends: tuple[str, str] | None, *, positive: bool
) -> Iterator[Literal]:
    named = [
        _word(file, _unquoted(word), sort, predicate)
        for word, sort in zip(words, predicate.arguments, strict=False)
    ]
    spellings = tuple([spelling for spelling, _ in named])
    for constants in product(*[meanings for _, meanings in named]):
        try:
            entry = entry_of(file, predicate, constants)
        except NoSuchMeasure as error:
            raise Unreadable(error.args[0]) from None
        counted_as = spellings if positive and entry.sort is NUMBER else None
        for low, high in _ranges(file, predicate, entry.sort, words[-1:], ends):
            yield Literal(entry, low, high, positive, counted_as)


def _word(file: RuleFile, word: str, sort: Sort, predicate: Predicate) -> tuple[str, Sequence[str]]:
    """Its one spelling, and the constants that it may stand for."""
    spelling = file.vocabulary.spelling(word)
    if spelling and (meanings := file.vocabulary.meanings(spelling, sort)):
        return spelling, meanings
    if instance := file.vocabulary.instance(word, sort):
        return str(instance), [str(instance)]
    new = normalise(word)
    if predicate.closed is None or new.strip("-") in ("", "irrel") or new != new.strip(_QUOTES):
        raise Unreadable(f"unknown {sort.name} `{word}`")
    return new, [new]


def _ranges(
    file: RuleFile, predicate: Predicate, sort: Sort, last: list[str], ends: tuple[str, str] | None
) -> list[tuple[Bound, Bound]]:
    if ends:
        if sort.constants or sort is TEXT or not predicate.functional:
            raise Unreadable(f"`{predicate.name}` has no number for a value")
        low, high = map(_number, ends)
        if low > high:
            raise Unreadable("its range is empty")
        return [(low, high)]
    if not predicate.functional:
        return [(1, 1)]
    if sort is TEXT:
        return [(number := _text(last[0]), number)]
    word = _unquoted(last[0])
    if sort.constants:
        if meanings := file.vocabulary.meanings(word, sort):
            return [(sort.index[constant], sort.index[constant]) for constant in meanings]
        raise Unreadable(f"unknown {sort.name} `{word}`")
    if sort is NUMBER and word.casefold() == "irrel":
        return [(1, INFINITY)]
    value = _number(word)
    if not sort.admits(value):
        raise Unreadable(f"`{word}` is not a {'whole number from 0' if sort.whole else sort.name}")
    return [(value, value)]


def _text(written: str) -> int:
    if not re.fullmatch(strings.QUOTED, written):
        raise Unreadable('a text stands in double quotes, as in `lot("L2027")`')
    try:
        return strings.encode(strings.unquoted(written))
    except ValueError as error:
        raise Unreadable(str(error)) from None


def _number(word: str) -> Number:
    if not _NUMBER.fullmatch(word):
        if len(word) > 60 and re.fullmatch(r"[-+−\d./]+", word):
            raise Unreadable("a number has at most 200 digits before its point, and 60 after")
        raise Unreadable(f"`{word}` is not a number")
    return exact(word.replace("−", "-"))
