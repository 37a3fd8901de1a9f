"""The statements about some entries, to members of F. Counts under different words add up."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

from logicad_rules.facts.literals import Fact, PlainFacts
from logicad_rules.facts.readings import JointFacts, show_statement
from logicad_rules.facts.statements import Both, Compound, Either, Literal, Statement, join
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.theory.claims import components
from logicad_rules.theory.formulas import Entry


class Combiner:
    """Of the last so many facts, those that differ only in synonyms or order are the very same fact."""

    def __init__(self, file: RuleFile, remembered: int | None = None) -> None:
        self._plain = PlainFacts(file, remembered)
        self.default = self._plain.default
        self._joint = lru_cache(remembered)(JointFacts(self._plain, remembered).of)

    def facts(self, statements: Sequence[Statement], *, defaults: bool) -> list[Fact]:
        """The statements must be all of the scene's that mention any of their entries."""
        whole = join(Both, statements) if len(statements) > 1 else statements[0]
        if isinstance(whole, Literal):
            return [self._plain.of(whole.without_words())]
        recounted: set[Entry] = set()
        words = _words(whole, recounted)
        # A word that may mean several entries is printed for all of them or for none.
        whole = _forget_words(whole, {(each.predicate, word) for each in recounted for word in words[each]})
        parts = whole.parts if isinstance(whole, Both) else (whole,)
        in_readings = {entry for part in parts if isinstance(part, Either) for entry in part.entries}

        facts: list[Fact] = []
        joint: list[Literal | Either] = []
        counts: dict[Entry, list[Literal]] = defaultdict(list)
        for part in parts:
            match part:
                case Literal() if part.words is None:
                    facts.append(self._plain.of(part))
                case Literal() if part.entry not in in_readings:
                    counts[part.entry].append(part)
                case Literal() | Either():
                    joint.append(part)
        for counted in counts.values():
            facts += self._plain.about_one_entry(*counted)
        stated = {part.entry for part in parts if isinstance(part, Literal)}
        for group in components(joint):
            shown = sorted([(show_statement(each), each) for each in group], key=itemgetter(0))
            entries = [entry for each in group for entry in each.entries if defaults and entry not in stated]
            facts.append(self._joint(*zip(*shown, strict=True), frozenset(entries)))
        return facts


def _words(statement: Statement, recounted: set[Entry]) -> dict[Entry, set[tuple[str, ...]]]:
    """The words for each counted entry. Those that one reading may count under two go into `recounted`."""
    if isinstance(statement, Literal):
        return {} if statement.words is None else {statement.entry: {statement.words}}
    found: dict[Entry, set[tuple[str, ...]]] = {}
    for part in statement.parts if isinstance(statement, Compound) else ():
        for entry, spellings in _words(part, recounted).items():
            if (earlier := found.setdefault(entry, spellings)) is not spellings:
                earlier |= spellings
                if len(earlier) > 1 and isinstance(statement, Both):
                    recounted.add(entry)
    return found


def _forget_words(statement: Statement, keep: set[tuple[str, tuple[str, ...]]]) -> Statement:
    if isinstance(statement, Literal) and (statement.entry.predicate, statement.words) not in keep:
        return statement.without_words()
    if isinstance(statement, Compound):
        return join(type(statement), [_forget_words(part, keep) for part in statement.parts])
    return statement
