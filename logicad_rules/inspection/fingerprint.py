"""The files besides the rules that a verdict depends on."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from logicad_rules.files import photos_at
from logicad_rules.inspection.inspector import Inspector
from logicad_rules.language.declarations import ListedPhoto, class_list_places
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.version import VERSION


def reference_files(file: RuleFile, references: Path | None) -> Iterator[tuple[ListedPhoto, Path]]:
    """Each reference with every place in which its marks and their classes are looked for.

    Then each `good` and `bad` photo, or folder followed by its photos.
    """
    for reference in file.references:
        yield reference, reference.path(references)
        for place in reference.marks_places(references):
            yield reference, place
            if place.suffix.lower() == ".txt":
                yield from ((reference, each) for each in _until_found(class_list_places(place)))
    for listed in (*file.good, *file.bad):
        yield listed, (path := listed.path(references))
        if path.is_dir():
            yield from ((listed, photo) for photo in photos_at(path))


def _until_found(places: list[Path]) -> list[Path]:
    """The first that is a file, and those before it. None of them if none is."""
    found = next((count for count, place in enumerate(places, 1) if os.path.isfile(place)), 0)  # noqa: PTH113
    return places[:found]


def basis_of(inspector: Inspector) -> dict[str, str]:
    """What two runs must share to judge alike, found without teaching. The keys are for error messages."""
    digest = hashlib.sha256()
    for _, path in reference_files(inspector.rules.file, inspector.references):
        # Facts need no references, and a photo that does need them gets its own error.
        with suppress(OSError, ValueError), path.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return {
        "the version of logicad-rules": VERSION,
        "the rule file": inspector.rules.sha256,
        "a reference": digest.hexdigest(),
    }
