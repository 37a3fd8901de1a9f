"""What is done on the board, as a change of a draft."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from logicad_rules.language.diagnostics import Diagnostic
from logicad_rules.learning.document import Paragraph, forgotten, learned_paragraphs
from logicad_rules.server.draft import Draft
from logicad_rules.server.markup import Drawn, Markup, mentions


class Seen(BaseModel):
    """The reference that the user was looking at, to which its marks are pinned."""

    photo: str
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class Change(BaseModel):
    """`box` is added, or replaces `old`. An `old` alone is deleted. `forget` has the names of `leftovers`."""

    box: Drawn | None = None
    old: Drawn | None = None
    everywhere: bool = False
    seen: Seen | None = None
    add_reference: str | None = None
    remove_reference: str | None = None
    forget: list[str] = []


def changed(draft: Draft, change: Change) -> Draft:
    if not change.model_fields_set & Change.model_fields.keys():
        return draft
    markup = draft.markup
    index = markup.index_of(change.old) if change.old else None
    if change.box:
        markup = markup.with_box(change.box, index)
    elif index is not None:
        markup = markup.without_box(index)
    if change.seen:
        markup = markup.with_pin(change.seen.photo, change.seen.sha256)
    if change.add_reference:
        markup = markup.with_reference(change.add_reference)
    if change.remove_reference:
        markup = markup.without_reference(change.remove_reference)
    if change.forget:
        markup = Markup(forgotten(markup.text, _learned_about(markup.text, change.forget)), markup.included)
        for name in change.forget:
            markup = markup.without_part(name)
    return draft.with_text(markup.text)


def leftovers(draft: Draft, mistakes: Sequence[Diagnostic]) -> dict[str, Any] | None:
    """The `names` of deleted parts and zones still in the text, and how many learned `rules` have them."""
    markup, learned = draft.markup, learned_paragraphs(draft.text)
    unmarked = [
        span.text
        for span in (each.span for each in mistakes if each.span.source.path == draft.path)
        if span.text.isidentifier() and not any(mentions(box.name, [span.text]) for box in markup.boxes)
        if any(each.start <= span.start < each.end for each in learned)
        or ((part := markup.declared("part", span.text)) and part.items[0].span.start == span.start)
    ]
    if not (names := list(dict.fromkeys(unmarked))):
        return None
    return {
        "names": names,
        "rules": sum(each.keyword == "rule" for each in _learned_about(draft.text, names)),
    }


def _learned_about(text: str, names: Sequence[str]) -> list[Paragraph]:
    """The rules that mention one of the names, and the examples that break one of those rules."""
    learned = learned_paragraphs(text)
    rules = [each for each in learned if each.keyword == "rule" and mentions(each.lines, names)]
    examples = (each for each in learned if each.keyword == "example")
    return [
        *rules,
        *(each for each in examples if mentions(text[each.start : each.end], (r.name for r in rules))),
    ]
