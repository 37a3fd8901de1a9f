"""A rule file's text for another folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from logicad_rules.language.diagnostics import Source
from logicad_rules.language.includes import portable
from logicad_rules.language.parse import parse
from logicad_rules.language.syntax import Phrase, String


def relocated(source: Source, folder: Path, references: Path | None) -> str:
    """With each path leading from `folder` to the same file. Those that start from `references` stay."""
    old, new, text = source.path.parent.resolve(), folder.resolve(), source.text
    paths = [each for declaration in parse(source, []) for each in _paths(declaration, references)]
    for path in reversed(paths) if old != new else ():
        given = Path(portable(path.text))
        if not given.is_absolute():
            target = (old / given).parent.resolve() / given.name
            # No relative path leads from one Windows drive to another.
            moved = Path(os.path.relpath(target, new)) if target.drive == new.drive else target
            quoted = moved.as_posix().replace('"', '\\"')
            text = f'{text[: path.span.start]}"{quoted}"{text[path.span.end :]}'
    return text


def _paths(declaration: Phrase, references: Path | None) -> Iterator[String]:
    match declaration.kind, declaration.items:
        case "include", [path]:
            yield path
        case "reference", [photo, marks_file, *_]:
            if not references:
                yield photo
            for path in marks_file.items if marks_file else ():
                if not (references and (references / portable(path.text)).exists()):
                    yield path
        case "example", [*_, Phrase("PHOTO"), photo] if not references:
            yield photo
