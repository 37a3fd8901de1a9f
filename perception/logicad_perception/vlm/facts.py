"""A model's reply, to the lines of a facts file.

Only wrapping that can say nothing of the product is taken off. Any other prose stays, as a line that the
engine cannot read, and so the scene cannot pass.
"""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from functools import partial

from logicad_perception.vlm.reply import Reply
from logicad_rules import incomplete
from logicad_rules.sources import (
    INFINITY,
    NUMBER,
    TEXT,
    Both,
    Either,
    Literal,
    RuleFile,
    Statement,
    Unreadable,
    printable,
    read_statement,
    split_facts,
    unquoted,
)

_MARKUP = re.compile(r"^(?:[-*+•]|\d{1,3}[.)])\s|`|\*\*")
_LABEL = re.compile(r"^(?:formulas?|facts?|text|description|(?:final )?answer):", re.I)
_BETWEEN_FACTS = re.compile(r"(?<=\)) ?,(?! ?(?:or|and)\b)", re.I)
_AND = re.compile(r"\band\b", re.I)
_OPEN_END = re.compile(r"\b(?:or|and|not)$", re.I)
_OPEN_START = re.compile(r"(?:or|and)\b", re.I)
# Enough for "Sure, here are the facts:" and for a code block's language, and too few to report a defect with.
_FILLER = re.compile(
    r"(?:[\s.,:!'’#*=-]|\b(?:answer|are|based|below|certainly|description|facts?|final|following|formulas?"
    r"|from|given|here|into|is|logic|logical|markdown|okay|on|plaintext|prolog|provided|python|s|sure"
    r"|text|the|these|translated|translation)\b)*+",
    re.I,
)
_QUOTED_VALUE = re.compile(r'\b((\w+) ?\([^()"\n]*)("(?:\\.|[^"\\\n])*+")')
_HEDGE = re.compile(r"unsure|uncertain|not sure|ambiguous", re.I)


def read_facts(file: RuleFile, reply: Reply, description: str = "") -> list[str]:
    """`description` is what the model was given, which it may echo."""
    text = _QUOTED_VALUE.sub(partial(_escaped, file), reply.text)
    plain = (_MARKUP.sub("", " ".join(printable(line).split())).strip() for line in text.splitlines())
    lines = [line for each in plain if _says_something(file, line := _LABEL.sub("", each).strip())]
    statements: list[str] = []
    gaps = [incomplete(reply.flaw)] if reply.flaw else []
    for line in _after_echo(file, lines, description):
        stated, _, comment = map(str.strip, line.partition("#"))
        if not _is_harmless(comment, stated):
            gaps.append(incomplete(f"the model remarks `{comment[:100]}`"))
        if statements and (_OPEN_END.search(statements[-1][-5:]) or _OPEN_START.match(stated)):
            statements[-1] += f" {stated}".rstrip()
        elif stated:
            statements.append(stated)
    if reply.flaw:
        # The last line may be half of an `or`.
        del statements[-1:]
    pieces = (piece for each in statements for piece in split_facts(_BETWEEN_FACTS.sub(";", each)))
    facts = [fact for piece in pieces if (fact := piece.removesuffix(".").strip())]
    gaps += (incomplete(f"the model stated `{each[:100]}` twice") for each in _repeated_counts(file, facts))
    return [*gaps, *facts] or [incomplete("the model stated no facts")]


def _escaped(file: RuleFile, atom: re.Match[str]) -> str:
    """A value of the sort `text` is exact, so its signs are hidden from all that takes wrapping off."""
    predicate = file.vocabulary.predicate(atom[2])
    if not (predicate and predicate.value is TEXT):
        return atom[0]
    return atom[1] + re.sub(
        r"[#*`;()]| (?= )", lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(unquoted(atom[3]))
    )


def _says_something(file: RuleFile, line: str) -> bool:
    return ".." in line or not _FILLER.fullmatch(line) or bool(_statement(file, line.strip(".# ")))


def _after_echo(file: RuleFile, lines: Sequence[str], description: str) -> Sequence[str]:
    """Only the whole description is an echo. One sentence of it may be the thing that no fact fitted."""
    awaited = _words(description)
    for index, line in enumerate(lines):
        words = _words(line)
        if not words or words != awaited[: len(words)] or _statement(file, line):
            break
        del awaited[: len(words)]
        if not awaited:
            return lines[index + 1 :]
    return lines


def _is_harmless(comment: str, stated: str) -> bool:
    """It only hedges an `or`, or says the fact's own words again."""
    own = set(_words(stated))
    rest = _HEDGE.sub("", comment) if "or" in own else comment
    return own.issuperset(_words(rest)) and not re.search(r"[^\w\s.,:!'’#-]", rest)


def _words(text: str) -> list[str]:
    """Those that say something. An echo may have its line breaks escaped, or have lost a list's numbers."""
    unnumbered = re.sub(r"(?m)^ *\d{1,3}[.)] ", "", text.replace("\\n", "\n"))
    words = re.findall(r"\w+", unnumbered.casefold())
    return [word for word in words if not _FILLER.fullmatch(word)]


def _statement(file: RuleFile, text: str) -> Statement | None:
    """None, if the text is no fact."""
    try:
        return read_statement(file, text)
    except Unreadable:
        return None


def _repeated_counts(file: RuleFile, facts: Sequence[str]) -> Iterable[str]:
    """The engine reads a repeated fact once, but a model that lists things one by one may mean two."""
    seen: set[Statement] = set()
    repeated: dict[Statement, str] = {}
    for fact in facts:
        for part in [fact] if "or" in _words(fact) else map(str.strip, _AND.split(fact)):
            if (statement := _statement(file, part)) and _counts_some(statement):
                if statement in seen:
                    repeated[statement] = part
                seen.add(statement)
    return repeated.values()


def _counts_some(statement: Statement) -> bool:
    match statement:
        case Literal(entry, high=high, positive=True):
            return entry.sort is NUMBER and 0 < high < INFINITY
        case Both(parts) | Either(parts):
            return any(map(_counts_some, parts))
    return False


def restricted(file: RuleFile, predicates: Collection[str], fact: str) -> str:
    """A model's word never stands in for a measurement, or for what the caller or another source supplies."""
    statement = _statement(file, fact)
    if statement and any(each.predicate not in predicates for each in statement.entries):
        return incomplete(f"the model stated `{fact[:100]}`, which it was not asked about")
    return fact
