"""All that the page shows of a draft: its boxes, its references and its mistakes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from logicad_rules import LoadError, LogicadError
from logicad_rules.analysis.editing.lexicon import keywords
from logicad_rules.authoring.assisting import placed
from logicad_rules.authoring.changes import leftovers
from logicad_rules.authoring.draft import Draft
from logicad_rules.language.pins import file_sha256
from logicad_rules.line.folder import Stamps


def outline_of(draft: Draft, stamps: Stamps) -> dict[str, Any]:
    """`stamps` gets each file that the outline depends on."""
    markup, references = draft.markup, list(_references(draft, stamps))
    predicates, problems, left = {}, [], None
    try:
        predicates = draft.load(stamps).file.vocabulary.predicates
    except LoadError as error:
        problems, left = [placed(each, draft) for each in error.diagnostics], leftovers(draft)
    except LogicadError as error:
        problems = [{"message": draft.folder.plainly(error)}]
    return {
        "text": draft.text,
        "revision": stamps.revision(draft.texts),
        "references": references,
        "good_folder": draft.photos.folder_of([*(each.name for each in markup.references), *markup.good]),
        "boxes": markup.boxes,
        "written": markup.rule_count,
        "external": [name for name, each in predicates.items() if each.external],
        "problems": problems,
        "leftovers": left,
        "keywords": [word for words in keywords().values() for word in words],
    }


def _references(draft: Draft, stamps: Stamps) -> Iterator[dict[str, Any]]:
    for photo, pin, marks_file in draft.markup.references:
        sha256 = None
        with suppress(LogicadError, OSError):
            stamps.take(path := draft.photos.path(photo))
            sha256 = file_sha256(path)
        is_replaced = bool(pin and sha256 and not sha256.startswith(pin.lower()))
        yield {"photo": photo, "sha256": sha256, "is_replaced": is_replaced, "marks_file": marks_file}
