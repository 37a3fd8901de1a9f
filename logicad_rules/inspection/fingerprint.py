"""The files besides the rules that a verdict depends on."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from logicad_rules.language.declarations import Reference
from logicad_rules.language.rule_file import RuleFile


def reference_files(file: RuleFile, references: Path | None) -> Iterator[tuple[Reference, Path]]:
    """Each reference's photo, and every place in which its marks are looked for."""
    for reference in file.references:
        yield reference, reference.path(references)
        if reference.marks_file:
            for folder in filter(None, (references, reference.span.source.path.parent)):
                yield reference, folder / reference.marks_file


def references_sha256(file: RuleFile, references: Path | None) -> str:
    digest = hashlib.sha256()
    for _, path in reference_files(file, references):
        # Facts need no references, and a photo that does need them gets its own error.
        with suppress(OSError, ValueError), path.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()
