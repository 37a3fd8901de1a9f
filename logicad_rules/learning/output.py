"""Saving a learned file so that nothing is lost."""

import os
from itertools import count
from pathlib import Path

from logicad_rules import LogicadError, Rules
from logicad_rules.files import PHOTO_ENDINGS
from logicad_rules.language.diagnostics import Source
from logicad_rules.learning.paths import relocated
from logicad_rules.saving import save


def require_writable(output: Path, rules: Rules) -> None:
    if (output.exists() and not output.is_file()) or output.suffix.lower() in PHOTO_ENDINGS:
        raise LogicadError(f"`{output}` is no name for a rule file: give `-o` one such as `learned.logic`")
    if any(source.path.resolve() == output.resolve() for source in rules.file.sources[1:]):
        raise LogicadError(f"`{rules.file.path}` includes `{output}`: give `-o` another name")


def save_learned(source: Source, output: Path, references: Path | None) -> Path | None:
    """Returns the numbered copy that holds what the file had, if that was anything else."""
    content, copy = relocated(source, output.parent, references).encode(), None
    output.parent.mkdir(parents=True, exist_ok=True)
    if output.exists() and (old := output.read_bytes()) != content:
        names = (output.with_name(f"{output.name}.{number}.bak") for number in count(1))
        save(copy := next(name for name in names if not os.path.lexists(name)), old)
    save(output, content)
    return copy
