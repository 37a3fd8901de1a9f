"""A model's reply, to the lines of a facts file.

Only wrapping that can say nothing of the product is taken off. Any other prose stays, as a line that the engine
cannot read, and so the scene cannot pass.
"""

import re
from collections.abc import Iterator

from logicad_perception.vlm.reply import Reply
from logicad_rules import incomplete
from logicad_rules.facts.scene import split_facts
from logicad_rules.facts.statements import Unreadable, read_statement
from logicad_rules.language.diagnostics import printable
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.theory.entries import is_measure

ATOM = re.compile(r"\b(\w+) ?\(([^()]*)\)")

_MARKUP = re.compile(r"^(?:[-*+•]|\d{1,3}[.)])\s|^```(?:\w*$)?|`|\*\*")
_ECHO = re.compile(r"^(?:text|description):", re.I)
_LABEL = re.compile(r"^(?:formulas?|facts?):", re.I)
_BETWEEN_FACTS = re.compile(r"(?<=\)) ?,(?! ?(?:or|and)\b)", re.I)
_OPEN_END = re.compile(r"\b(?:or|and|not)$", re.I)
_OPEN_START = re.compile(r"(?:or|and)\b", re.I)
# Enough for "Sure, here are the facts based on the description:", and too few to report a defect with.
_PLEASANTRIES = frozenset(
    """are based below certainly description fact facts following formula formulas from given here into is logic
    logical okay on provided s sure text the these translated translation""".split()  # noqa: SIM905
)


def read_facts(file: RuleFile, reply: Reply, description: str = "") -> list[str]:
    """`description` is what the model was given, which it may echo."""
    lines = list(_lines(file, reply.text, _words(description)))
    if reply.flaw:
        # The last line may be half of an `or`.
        lines = lines[:-1]
    facts = [
        _declared_only(file, fact)
        for line in lines
        for piece in split_facts(_BETWEEN_FACTS.sub(";", line))
        if (fact := piece.removesuffix(".").strip())
    ]
    if reply.flaw or not facts:
        facts.insert(0, incomplete(reply.flaw or "the model stated no facts"))
    return facts


def _lines(file: RuleFile, text: str, description: str) -> Iterator[str]:
    statement = ""
    for written in text.splitlines():
        line = _MARKUP.sub("", " ".join(printable(written).split())).strip()
        if not _is_fact(file, line) and _says_nothing_new(line, description):
            continue
        line, _, comment = _LABEL.sub("", line).strip().partition("#")
        if not line and comment:
            line = incomplete(f"the model remarks `{comment.strip('# ')[:100]}`")
        elif any(file.vocabulary.predicate(name) for name, _ in ATOM.findall(comment)):
            yield incomplete(f"the model left a fact in the comment `{comment.strip()[:100]}`")
        line = line.strip()
        if _OPEN_END.search(statement[-5:]) or _OPEN_START.match(line):
            statement = f"{statement} {line}".strip()
        elif line:
            yield from filter(None, [statement])
            statement = line
    yield from filter(None, [statement])


def _says_nothing_new(line: str, description: str) -> bool:
    if line.startswith(("...", "…")):
        return False
    if _PLEASANTRIES.issuperset(_words(line).split()) and "(" not in line:
        return not re.search(r"[^\w\s.,:!'’#*_=-]", line)
    # An echo is whole sentences. A shorter run of the description's words may be a thing that no fact fitted.
    echoed = _words(_ECHO.sub("", line))
    return echoed in description and (echoed == description or bool(_ECHO.match(line)))


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _is_fact(file: RuleFile, text: str) -> bool:
    try:
        read_statement(file, text.partition("#")[0])
    except Unreadable:
        return False
    return True


def _declared_only(file: RuleFile, fact: str) -> str:
    """A model's word never stands in for a measurement."""
    try:
        measured = any(is_measure(file, entry) for entry in read_statement(file, fact).entries)
    except Unreadable:
        return fact
    return incomplete(f"the model stated `{fact[:100]}`, which only measuring may") if measured else fact
