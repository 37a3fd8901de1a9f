"""What is done on the board, as a change of a draft."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from logicad_rules import LogicadError
from logicad_rules.analysis.editing.removal import learned_about, undeclared, without_learned
from logicad_rules.analysis.editing.rename import rename
from logicad_rules.authoring.draft import Draft
from logicad_rules.authoring.markup import Drawn, as_name, same


class Seen(BaseModel):
    """The reference that the user was looking at, to which its marks are pinned."""

    photo: str
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class Renaming(BaseModel):
    offset: int
    name: str


class Change(BaseModel):
    """`box` is added, or replaces `old`. An `old` alone is deleted. `forget` has the names of `leftovers`."""

    box: Drawn | None = None
    old: Drawn | None = None
    everywhere: bool = False
    seen: Seen | None = None
    rename: Renaming | None = None
    add_reference: str | None = None
    remove_reference: str | None = None
    forget: list[str] = []


def changed(draft: Draft, change: Change, others: Sequence[Path]) -> Draft:
    """`others` are the rule files of the other products, which follow a rename in a file that they share."""
    if not change.model_fields_set & Change.model_fields.keys():
        return draft
    index = draft.markup.index_of(change.old) if change.old else None
    if change.box and index is not None:
        draft = _with_new_names(draft, index, change.box, change.everywhere, others)
    if change.rename:
        draft = _renamed(draft, change.rename.offset, change.rename.name, others)
    if change.forget:
        draft = draft.with_texts({draft.path: without_learned(draft.index, change.forget)})
    markup = draft.markup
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
    for name in change.forget:
        markup = markup.without_part(name)
    return draft.with_texts({draft.path: markup.text})


def leftovers(draft: Draft) -> dict[str, Any] | None:
    """The `names` of deleted parts and zones still in the text, and how many learned `rules` have them."""
    file = draft.index.file
    marked = {mark.part for each in file.references for mark in each.marks}
    marks_are_known = file.references and not (
        draft.index.mistakes or any(each.marks_file for each in file.references)
    )
    unmarked = [name for name in file.parts if name not in marked and draft.markup.declared("part", name)]
    if not (names := [*unmarked * bool(marks_are_known), *undeclared(draft.index)]):
        return None
    return {
        "names": names,
        "rules": sum(each.keyword == "rule" for each in learned_about(draft.index, names)),
    }


def _with_new_names(draft: Draft, index: int, box: Drawn, everywhere: bool, others: Sequence[Path]) -> Draft:
    """A new name or kind takes the old one's place throughout, if `everywhere` or no other box has it."""
    for field in ("name", "kind"):
        boxes = draft.markup.boxes
        old, new = getattr(boxes[index], field), as_name(getattr(box, field))
        is_alone = sum(same(old, getattr(each, field)) for each in boxes) == 1
        if boxes[index].role == box.role and old and new and (everywhere or is_alone) and not same(old, new):
            # With a name that is in use, the box becomes one of those, and that is all.
            with suppress(LogicadError):
                draft = _renamed(draft, draft.markup.name_span(index, field).start, new, others)
        if not same(draft.markup.boxes[index].name, as_name(box.name)):
            break
    return draft


def _renamed(draft: Draft, offset: int, name: str, others: Sequence[Path]) -> Draft:
    indexes = []
    for path in others:
        with suppress(LogicadError):
            indexes.append(draft.for_file(path).index)
    return draft.with_texts(rename(draft.index, draft.path, offset, name, indexes))
