"""A rule file's text, with the paragraphs that `learn` wrote told apart from the user's own."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, takewhile

from logicad_rules import Rules
from logicad_rules.analysis.editing.learned import (
    COMMENT,
    NAMES,
    NAMES_LINE,
    TAG,
    Edit,
    Paragraph,
    checksum,
    edited,
    learned_paragraphs,
)
from logicad_rules.language.parse import parse
from logicad_rules.language.words import normalise
from logicad_rules.learning.findings import Condition, Heading
from logicad_rules.learning.terms import ForAll
from logicad_rules.learning.user_rules import UserRules

_HEADER = re.compile(rf"^(# From (\d+) good photos?\.){TAG}([0-9a-f]{{4}})[ \t]*((?:\n#.*)*)\n*", re.M)
# Any rule that was once learned, though it be edited or commented out.
_TAGGED_RULE = re.compile(r"^[# \t]*rule (\w+) .*# learned [0-9a-f]{4}", re.M)
_ADVICE = (
    "# `learn` writes each tagged rule afresh. Edit one, and it is yours. Delete one, and it stays away",
    "# for as long as its name is listed here.",
)


class Document:
    """`file` is the rule file without what its learned paragraphs declare.

    `names` are those of all rules that were ever learned in it, and `photos` is how many they last rested on.
    `counts` are as in `UserRules`.
    """

    def __init__(self, rules: Rules, counts: Mapping[str, int] | None = None) -> None:
        self._source = source = rules.file.sources[0]
        self._text = text = source.text.rstrip() + "\n\n"
        self.paragraphs = [each for each in learned_paragraphs(text) if not _lends_a_part(each, text)]
        self.learned = {each.name for each in self.paragraphs if each.keyword == "rule"}
        listed = re.findall(r"\w+", " ".join(NAMES_LINE.findall(text)))
        self.names = {*listed, *_TAGGED_RULE.findall(text)}
        self.photos = max((int(each[2]) for each in _HEADER.finditer(text)), default=0)
        lines = "".join(each.lines for each in self.paragraphs)
        self.file = replace(
            rules.file,
            parts={name: part for name, part in rules.file.parts.items() if f"\npart {name} =" not in lines},
            allow_foreign=rules.file.allow_foreign and "\nallow foreign" not in lines,
        )
        self.user_rules = UserRules(rules, self.learned, counts or {})
        learned_examples = {each.name for each in self.paragraphs if each.keyword == "example"}
        self.user_examples = [each for each in rules.file.examples if each.name not in learned_examples]

    def rules_of(self, conditions: Iterable[Condition]) -> dict[str, list[Condition]]:
        """The rules to write, by name: all but those that the user has edited or deleted."""
        grouped: dict[Heading, list[Condition]] = defaultdict(list)
        for condition in conditions:
            grouped[condition.heading].append(condition)
        withheld = set(map(normalise, self.names - self.learned))
        taken = set(map(normalise, self.user_rules.names)) - withheld
        rules = {}
        for heading, own in grouped.items():
            name = free_name(heading.name, taken)
            left = [each for condition in own for each in self.user_rules.remainder(condition)]
            if left and withheld.isdisjoint([normalise(name), normalise(heading.family)]):
                rules[name] = left
        return rules

    def draft(self, rules: Mapping[str, Sequence[Condition]]) -> str:
        """The text with these rules and no example, as one might name a rule that is not among them."""
        text = edited(self._text, [(each.start, each.end, "") for each in self.paragraphs])
        examples = [
            each.span for each in parse(replace(self._source, text=text), []) if each.kind == "example"
        ]
        text = edited(text, [(span.start, span.end, "") for span in examples])
        return text + "".join(_rule(name, own) for name, own in rules.items())

    def text(
        self, rules: Mapping[str, Sequence[Condition]], examples: Mapping[str, str], header: Sequence[str]
    ) -> str:
        """Each learned rule and example is replaced where it stands, so that comments stay with it."""
        new = {("rule", name): _rule(name, own) for name, own in rules.items()}
        new |= {("example", name): _tagged(f"example {name} {rest}", []) for name, rest in examples.items()}
        edits: list[Edit] = []
        for old in self.paragraphs:
            first, _, rest = new.pop((old.keyword, old.name), "").partition("\n")
            comments = "".join(COMMENT.findall(old.lines))
            kept = f"{first}{comments}\n{rest}".strip()
            gap = self._text[old.start : old.end].removeprefix(self._text[old.start : old.end].rstrip())
            # A comment above a rule that goes must not seem to be about the next one.
            is_parted = self._text[: old.start].endswith("\n\n")
            edits.append((old.start, old.end, kept + gap if kept else "\n" * (not is_parted)))

        names = sorted({*rules, *self.names - self.learned})
        listed = "".join(
            f"\n{NAMES}{line}" for line in textwrap.wrap(", ".join(names), 90, break_long_words=False)
        )
        heading = f"{_tagged(header[0], [*header[1:], *_ADVICE]).rstrip()}{listed}\n\n" if names else ""
        headers = list(self._headers())
        edits += [
            (start, end, heading * (place == 0) + kept) for place, (start, end, kept) in enumerate(headers)
        ]
        rule_ends = [each.end for each in self.paragraphs if each.keyword == "rule"]
        after_rules = max(rule_ends or [end for _, end, _ in headers] or [self._before_photos()])
        after_examples = max([after_rules, *(each.end for each in self.paragraphs)])
        edits.append((after_rules, after_rules, heading * (not headers)))
        for (keyword, _), paragraph in new.items():
            place = after_rules if keyword == "rule" else after_examples
            edits.append((place, place, paragraph))
        return edited(self._text, edits).rstrip() + "\n"

    def _headers(self) -> Iterator[Edit]:
        """Each with those of its lines that the user added."""
        for header in _HEADER.finditer(self._text):
            lines = NAMES_LINE.sub("", header[4]).split("\n")
            for end in range(len(lines), 0, -1):
                if header[3] == checksum(header[1] + "\n".join(lines[:end])):
                    lines = lines[end:]
                    break
            kept = "".join(f"{line}\n" for line in lines if line and line not in _ADVICE)
            yield *header.span(), kept + "\n" * (bool(kept) and header[0].endswith("\n\n"))

    def _before_photos(self) -> int:
        """The long lists of photos stay at the end."""
        lists = list(takewhile(lambda each: each.kind in ("good", "bad"), parse(self._source, [])[::-1]))
        if lists and self._text[: lists[-1].span.start].endswith("\n\n"):
            return lists[-1].span.start
        return len(self._text)


def _lends_a_part(paragraph: Paragraph, text: str) -> bool:
    """Whether it declares a selection that the user's own text has come to need."""
    rest = COMMENT.sub("", text[: paragraph.start] + text[paragraph.end :])
    return any(re.search(rf"\b{name}\b", rest) for name in re.findall(r"\npart (\w+) =", paragraph.lines))


def free_name(name: str, taken: set[str]) -> str:
    """The name, numbered if it is `taken`, which it then is."""
    numbered = (f"{name}_{number}" if number > 1 else name for number in count(1))
    free = next(each for each in numbered if normalise(each) not in taken)
    taken.add(normalise(free))
    return free


def _tagged(first: str, lines: Sequence[str]) -> str:
    rest = "".join(f"\n{line}" for line in lines)
    return f"{first}{TAG}{checksum(first + rest)}{rest}\n\n"


def _rule(name: str, conditions: Sequence[Condition]) -> str:
    heading, formulas = conditions[0].heading, [each.formula for each in conditions]
    opening = [f"    {' and '.join(map(str, heading.when))} ->"] if heading.when else []
    if len(formulas) > 1 and isinstance(first := formulas[0], ForAll):
        # One quantifier at the top lets an explanation name the instance.
        opening.append(f"    forall {first.variable} in {first.domain}:")
        formulas = [each.body if isinstance(each, ForAll) else each for each in formulas]
    indent = "    " * (1 + bool(opening))
    lines = [f"{indent}{'and ' * bool(place)}{formula}" for place, formula in enumerate(formulas)]
    width = max(map(len, lines))
    body = [f"{line:{width}}  # {each.seen}" for line, each in zip(lines, conditions, strict=True)]
    return _tagged(f'rule {name} "{heading.text}":', [*opening, *body, *filter(None, [heading.declaration])])
