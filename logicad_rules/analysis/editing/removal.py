"""The learned rules that go with a deleted part, zone or kind."""

import re
from collections.abc import Iterable

from logicad_rules.analysis.editing.index import Index
from logicad_rules.analysis.editing.learned import (
    Paragraph,
    edited,
    forgotten,
    learned_paragraphs,
    retagged,
)
from logicad_rules.analysis.editing.occurrences import Occurrence
from logicad_rules.language.diagnostics import Span
from logicad_rules.language.measures import FOREIGN
from logicad_rules.language.words import normalise

# Once its part or grid is gone, nothing else says that `pin_2` or `tray_1_3` was one of them.
_NUMBERS = re.compile(r"(?:_\d+){1,2}$")


def undeclared(index: Index) -> list[str]:
    """The names that learned rules use and nothing declares. A file that does not parse may declare any."""
    if any(each.kind in ("broken", "unread") for each in index.declarations):
        return []
    used = (each for paragraph in learned_paragraphs(index.source.text) for each in _names(index, paragraph))
    lost = (each for each in used if each.symbol not in index.declared and each.symbol.name != FOREIGN)
    return list(dict.fromkeys(_NUMBERS.sub("", each.span.text) for each in lost))


def learned_about(index: Index, names: Iterable[str]) -> list[Paragraph]:
    """The learned rules that use these names, and the learned examples that violate only those.

    A rule that the user has edited is theirs, and is not among them.
    """
    gone, found = set(map(normalise, names)), list[Paragraph]()
    paragraphs = {each: _names(index, each) for each in learned_paragraphs(index.source.text)}

    def is_gone(name: Occurrence) -> bool:
        word = name.symbol.name
        return word in gone or (name.symbol not in index.declared and _NUMBERS.sub("", word) in gone)

    # A learned rule may declare a selection, which others use.
    while more := [each for each, own in paragraphs.items() if each not in found and any(map(is_gone, own))]:
        found += more
        gone |= {name.symbol.name for each in more for name in paragraphs[each] if name.declares}
    return sorted([*found, *_orphans(index, found)], key=lambda each: each.start)


def without_learned(index: Index, names: Iterable[str]) -> str:
    """The file's text without what was `learned_about` these names. It can be learned again."""
    text, going = index.source.text, learned_about(index, names)
    edits = []
    for example in learned_paragraphs(text):
        violated = _violated(index, example)
        if example not in going and (left := _surviving(violated, going)) != violated:
            edits.append((violated[0].start, violated[-1].end, ", ".join(each.text for each in left)))
    text, keys = retagged(text, edited(text, edits)), [each[:2] for each in going]
    return forgotten(text, [each for each in learned_paragraphs(text) if each[:2] in keys])


def _orphans(index: Index, going: list[Paragraph]) -> list[Paragraph]:
    examples = {each: _violated(index, each) for each in learned_paragraphs(index.source.text)}
    return [
        each for each, own in examples.items() if own and not _surviving(own, going) and each not in going
    ]


def _surviving(violated: list[Span], going: list[Paragraph]) -> list[Span]:
    gone = {normalise(each.name) for each in going if each.keyword == "rule"}
    return [each for each in violated if normalise(each.text) not in gone]


def _names(index: Index, paragraph: Paragraph) -> list[Occurrence]:
    source, within = index.source, range(paragraph.start, paragraph.end)
    own = (each for each in index.occurrences if each.span.start in within and each.span.source is source)
    return [each for each in own if each.symbol.role == "constant"]


def _violated(index: Index, paragraph: Paragraph) -> list[Span]:
    example = index.declaration_before(index.source, paragraph.start)
    expected = example.items[2].items if example and example.kind == "example" else ()
    return [each.span for each in expected if each.kind == "rule_name"]
