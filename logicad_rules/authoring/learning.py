"""What the models make of a draft: its masks, its parts and its rules. Each takes its turn with teaching."""

from collections.abc import Sequence
from typing import Any

from logicad_rules.authoring.draft import Draft
from logicad_rules.errors import needing
from logicad_rules.line.teaching import teaching


def traced_masks(draft: Draft, photo: str) -> list[dict[str, Any]]:
    rules = draft.load()
    with needing("tracing masks", "vision"), teaching.turn():
        from logicad_perception.parts import outlines

        traced = outlines(rules, draft.folder.references, photo)
    return [{"name": name, "outline": outline} for name, outline in traced]


def discovered_parts(draft: Draft, subfolder: str) -> dict[str, Any]:
    """A new text, with the parts that recur in these good photos marked."""
    with needing("finding parts", "vision"):
        from logicad_rules.learning.starting import start

    photos = draft.photos.paths(draft.photos.within(subfolder))
    with teaching.turn():
        found = start(photos, draft.path, references=draft.folder.references)
    return {"text": found.text, "notes": list(map(draft.folder.plainly, found.notes))}


def learned_rules(
    draft: Draft, photos: Sequence[str], good: Sequence[str], bad: Sequence[str], *, force: bool
) -> dict[str, Any]:
    with needing("learning rules", "vision"):
        from logicad_rules.learning.learn import learn

    rules, paths, references = draft.load(), draft.photos.paths, draft.folder.references
    with teaching.turn():
        learned = learn(
            rules, paths(photos), good=paths(good), bad=paths(bad), references=references, force=force
        )
    changes, notes = (list(map(draft.folder.plainly, each)) for each in (learned.changes, learned.notes))
    return {"text": learned.text, "changes": changes, "notes": notes}
