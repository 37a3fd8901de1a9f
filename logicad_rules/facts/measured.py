"""A short cut for facts such as `length(pin_7, 41.52)`, of which only the number is new in each photo."""

import re
from fractions import Fraction
from functools import cached_property, lru_cache

from logicad_rules.facts.literals import Fact
from logicad_rules.facts.statements import Literal, Unreadable, read_statement
from logicad_rules.language.numbers import Number
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.theory.claims import Claim
from logicad_rules.theory.entries import defined
from logicad_rules.theory.formulas import Entry, Formula, Within, all_of
from logicad_rules.theory.printing import show_fact

_MEASURED = re.compile(r"(\w+\((?:[\w, ]+, ?)?)(-?(?:0|[1-9][0-9]{0,29}))(?:\.([0-9]{1,30}))?\)", re.A)
_REMEMBERED_ENTRIES = 50_000


class _Measured(Fact):
    """Its ranges settle most scenes, so its formula is written only if a solver needs it."""

    def __init__(self, condition: Claim, entry: Entry, value: Number, line: str) -> None:
        ranges = [*condition.ranges, (entry, (value, value))]
        vars(self).update(lines=(line,), entries=(*condition.entries, entry), ranges=ranges, rest=None)

    @cached_property
    def formula(self) -> Formula:
        return all_of([Within(entry, *ends) for entry, ends in self.ranges])


class MeasuredFacts:
    """Remembers what all but the number says."""

    def __init__(self, file: RuleFile) -> None:
        self._file = file
        predicates = file.vocabulary.predicates | file.vocabulary.measures
        self._names = {name for name, predicate in predicates.items() if not predicate.value.whole}
        self._start = lru_cache(_REMEMBERED_ENTRIES)(self._read_start)

    def read(self, text: str) -> tuple[Literal, Fact] | None:
        """What `read_statement` and `Combiner` would give. None for any other kind of fact."""
        match = text.partition("(")[0] in self._names and _MEASURED.fullmatch(text)
        start = match and self._start(match[1])
        if not (match and start):
            return None
        entry, condition, written = start
        whole, decimals = match[2], (match[3] or "").rstrip("0")
        if whole[0] == "-" and entry.sort.low == 0:
            return None
        value = Fraction(int(whole + decimals), 10 ** len(decimals)) if decimals else int(whole)
        line = f"{written}{whole}.{decimals})" if decimals else f"{written}{value})"
        fact = _Measured(condition, entry, value, line)
        return Literal(entry, value, value, True, None), fact

    def _read_start(self, start: str) -> tuple[Entry, Claim, str] | None:
        try:
            literal = read_statement(self._file, f"{start}0.5)")
        except Unreadable:
            return None
        if not isinstance(literal, Literal):
            return None
        entry = literal.entry
        condition = Claim(defined(self._file, entry))
        return None if condition.rest else (entry, condition, show_fact(entry, 0, 0).removesuffix("0)"))
