"""The files besides the rules that a verdict depends on."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from logicad_rules.inspection.files import Walk
from logicad_rules.inspection.inspector import Inspector
from logicad_rules.language.declarations import GoodPhoto
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.version import VERSION


def reference_files(file: RuleFile, references: Path | None) -> Iterator[tuple[GoodPhoto, Path]]:
    """Each reference with every place in which its marks are looked for, and each `good` photo or folder.

    A folder is followed by its photos.
    """
    for reference in file.references:
        yield reference, reference.path(references)
        if reference.marks_file:
            for folder in filter(None, (references, reference.span.source.path.parent)):
                yield reference, folder / reference.marks_file
    for good in file.good:
        yield good, (path := good.path(references))
        if path.is_dir():
            for names in Walk().files(str(path)):
                yield from ((good, Path(name)) for name in names if isinstance(names, list))


def basis_of(inspector: Inspector) -> dict[str, str]:
    """What two runs must share to judge alike, by the words that a message uses. It teaches nothing."""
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
