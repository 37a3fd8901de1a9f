"""What is done on the board, as a change of a draft."""

from pydantic import BaseModel, Field

from logicad_rules.server.draft import Draft
from logicad_rules.server.markup import Drawn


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
    return draft.with_text(markup.text)
