"""Findings as the text of rules, after the user's own text."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from logicad_rules import Rules
from logicad_rules.language.declarations import Rule
from logicad_rules.language.measures import SHIFTS
from logicad_rules.language.numbers import INFINITY
from logicad_rules.language.words import normalise
from logicad_rules.learning.findings import Condition, Heading, NewPart
from logicad_rules.learning.samples import FEWEST, RISK
from logicad_rules.theory.formulas import Abs, And, Formula, Not, Within, entries_of

# A learned paragraph has a checksum of itself on its first line. An edit makes it the user's.
_TAG = "  # learned "
_PARAGRAPH = re.compile(rf"^(.*){_TAG}([0-9a-f]{{4}})((?:\n.+)*)\n*", re.M)
_NEW_PART = re.compile(r"^part (\S+) =", re.M)


class Manuscript:
    """A rule file without what an earlier run learned, unless that was edited since.

    `dropped` are the parts that only such paragraphs declared, and `file` has the other parts.
    """

    def __init__(self, rules: Rules) -> None:
        source = rules.file.sources[0]
        paragraphs = list(_PARAGRAPH.finditer(source.text))
        self._text = _PARAGRAPH.sub(lambda each: "" if _is_untouched(each) else each[0], source.text).rstrip()
        self.dropped = {
            name for each in filter(_is_untouched, paragraphs) for name in _NEW_PART.findall(each[3])
        }
        parts = {name: part for name, part in rules.file.parts.items() if name not in self.dropped}
        self.file = replace(rules.file, parts=parts)
        self._edited: set[str] = set()
        self.rules: dict[str, Rule] = {}
        for rule in rules.file.rules:
            within = (each for each in paragraphs if rule.span.start in range(each.start(), each.end(1)))
            paragraph = next(within, None) if rule.span.source is source else None
            if not (paragraph and _is_untouched(paragraph)):
                self.rules[rule.name] = rule
                self._edited |= {rule.name} if paragraph else set()
        self._settled = {
            about: clause.rule.name
            for clause in rules.theory.clauses
            if clause.rule.name in self.rules
            for about in _settled(clause.formula)
        }

    def rule_for(self, condition: Condition) -> str | None:
        """The user's rule that has already decided on these measures."""
        if condition.heading.name in self._edited:
            return condition.heading.name
        singly = [self._settled.get(frozenset([measure])) for measure in sorted(condition.about)]
        each_cell = condition.formula.startswith("forall") and all(singly)
        return singly[0] if each_cell else self._settled.get(condition.about)

    def with_rules(self, conditions: Sequence[Condition], photos: int) -> tuple[str, int]:
        """The whole text, and the number of rules added."""
        rules: dict[Heading, list[Condition]] = defaultdict(list)
        for condition in conditions:
            rules[condition.heading].append(self._with_free_name(condition))
        taken = set(map(normalise, self.rules))
        paragraphs = []
        for heading, own in rules.items():
            name = _free(heading.name, lambda each: normalise(each) not in taken)
            taken.add(normalise(name))
            parts = [f"part {each.part.name} = {each.part.selection}" for each in own if each.part]
            paragraphs.append(_tagged(f'rule {name} "{heading.text}":', [*_body(heading.when, own), *parts]))
        header = _tagged(
            f"# From {photos} good photo{'s' * (photos > 1)}.",
            [
                f"# Together, the limits are set to reject at most {RISK:.0%} of products like those."
                if photos >= FEWEST
                else "# That is too few for anything but counts: wrong kinds, sizes and places pass.",
                "# `learn` writes each tagged rule afresh. Edit one, and it is yours and stays.",
            ],
        )
        return "\n\n".join([self._text, *[header] * bool(paragraphs), *paragraphs]) + "\n", len(paragraphs)

    def _with_free_name(self, condition: Condition) -> Condition:
        if not (part := condition.part):
            return condition
        words = self.file.vocabulary
        name = _free(
            part.name,
            lambda each: each in self.dropped or not (words.spelling(each) or words.predicate(each)),
        )
        return condition._replace(
            formula=condition.formula.replace(part.name, name), part=NewPart(name, part.selection)
        )


def _free(name: str, is_free: Callable[[str], bool]) -> str:
    return next(filter(is_free, (f"{name}_{number}" if number > 1 else name for number in count(1))))


def _checksum(text: str) -> str:
    return f"{zlib.crc32(' '.join(text.split()).encode()) & 0xFFFF:04x}"


def _tagged(first: str, lines: Sequence[str]) -> str:
    rest = "".join(f"\n{line}" for line in lines)
    return f"{first}{_TAG}{_checksum(first + rest)}{rest}"


def _is_untouched(paragraph: re.Match[str]) -> bool:
    return paragraph[2] == _checksum(paragraph[1] + paragraph[3])


def _body(when: Sequence[str], conditions: Sequence[Condition]) -> list[str]:
    indent = "    " * (1 + bool(when))
    lines = [f"{indent}{'and ' * bool(place)}{each.formula}" for place, each in enumerate(conditions)]
    width = max(map(len, lines))
    commented = [f"{line:{width}}  # {each.seen}" for line, each in zip(lines, conditions, strict=True)]
    return [f"    {' and '.join(when)} ->", *commented] if when else commented


def _settled(formula: Formula) -> Iterator[frozenset[str]]:
    """The measures of each thing that the formula demands, unless it leaves one side open."""
    match formula:
        case And(operands):
            for operand in operands:
                yield from _settled(operand)
        case Within(term, low, high) if not isinstance(term, Abs) and INFINITY in (-low, high):
            return
        case Not():
            return
        case _:
            entries = entries_of(formula)
            # Beside other measures, counts and `mixed` say when those are defined, and shifts where 0 is.
            for aside in ("count", "mixed", *SHIFTS):
                entries = tuple(each for each in entries if each.predicate != aside) or entries
            yield frozenset(map(str, entries))
