"""The statements about some entries, to members of F. Counts under different words add up."""

from collections import defaultdict
from collections.abc import Sequence

from logicad_rules.facts.literals import Fact, added_up, plain_fact
from logicad_rules.facts.readings import joint_fact
from logicad_rules.facts.statements import Both, Either, Literal, Statement, join
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.theory.claims import Links
from logicad_rules.theory.formulas import (
    Entry,
)


def to_facts(file: RuleFile, statements: Sequence[Statement], *, defaults: bool) -> list[Fact]:
    """The statements must be all of the scene's that mention any of their entries."""
    if len(statements) == 1 and isinstance(statements[0], Literal):
        return [plain_fact(file, statements[0])]
    whole = join(Both, statements)
    recounted: set[Entry] = set()
    words = _words(whole, recounted)
    # A word that may mean several entries is printed for all of them or for none.
    whole = _forget_words(
        whole, keep={(entry.predicate, each) for entry in recounted for each in words[entry]}
    )
    if isinstance(whole, Literal):
        return [plain_fact(file, whole)]
    parts = whole.parts if isinstance(whole, Both) else (whole,)
    in_readings = {entry for part in parts if isinstance(part, Either) for entry in part.entries}

    facts: list[Fact] = []
    joint: list[Literal | Either] = []
    counts: dict[Entry, list[Literal]] = defaultdict(list)
    for part in parts:
        match part:
            case Literal(words=None):
                facts.append(plain_fact(file, part))
            case Literal(entry) if entry not in in_readings:
                counts[entry].append(part)
            case Literal() | Either():
                joint.append(part)
    for counted in counts.values():
        facts += (plain_fact(file, each) for each in added_up(counted))
    stated = {part.entry for part in parts if isinstance(part, Literal)}
    defaulted = in_readings - stated if defaults else set()
    facts += (joint_fact(file, group, defaulted) for group in Links(joint).groups())
    return facts


def _words(statement: Statement, recounted: set[Entry]) -> dict[Entry, set[tuple[str, ...]]]:
    """The words for each counted entry. Those that one reading may count under two go into `recounted`."""
    found: dict[Entry, set[tuple[str, ...]]] = {}
    match statement:
        case Literal() if statement.words is not None:
            found[statement.entry] = {statement.words}
        case Both() | Either():
            for part in statement.parts:
                for entry, spellings in _words(part, recounted).items():
                    if isinstance(statement, Both) and entry in found and len(found[entry] | spellings) > 1:
                        recounted.add(entry)
                    found.setdefault(entry, set()).update(spellings)
    return found


def _forget_words(statement: Statement, keep: set[tuple[str, tuple[str, ...]]]) -> Statement:
    match statement:
        case Literal() if (statement.entry.predicate, statement.words) not in keep:
            return Literal(statement.entry, statement.low, statement.high, statement.positive, None)
        case Both() | Either():
            return join(type(statement), [_forget_words(part, keep) for part in statement.parts])
    return statement
