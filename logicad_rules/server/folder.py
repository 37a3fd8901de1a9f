"""The folder that the service was given, and the loading of rules that reach no further."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from logicad_rules import LoadError, LogicadError, Rules, limits
from logicad_rules.engine.loading import bundled, load_theory
from logicad_rules.inspection.fingerprint import reference_files
from logicad_rules.language.diagnostics import Diagnostic, Source, Span
from logicad_rules.language.includes import portable
from logicad_rules.language.parse import parse
from logicad_rules.language.text import decode, read_bytes, tidy

BUNDLED = min(bundled().values(), key=lambda path: len(path.parts)).parent

# Of each file, as it was just before it was read. A missing one has None.
Stamps = dict[Path, tuple[int, ...] | None]


def stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_inside(path: Path, folder: Path) -> bool:
    """Links are followed, so none leads out."""
    return "\0" not in str(path) and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


class Outside(LogicadError):
    def __init__(self, name: object) -> None:
        super().__init__(f"`{name}` is outside the folder that is served")


@dataclass(frozen=True)
class Folder:
    """Only `root` is written to. `references` and the bundled rule sets are read as well."""

    root: Path
    references: Path | None = None

    def may_read(self, path: Path) -> bool:
        return any(is_inside(path, folder) for folder in (self.root, self.references, BUNDLED) if folder)

    def readable(self, path: Path) -> Path:
        if not self.may_read(path):
            raise Outside(path.name)
        return path

    def writable(self, path: Path) -> Path:
        if not is_inside(path, self.root):
            raise Outside(path.name)
        return path

    def read(self, path: Path) -> bytes:
        return read_bytes(self.readable(path), limits.RULE_FILE_BYTES)

    def load(self, path: Path, stamps: Stamps, text: str | None = None) -> Rules:
        """The rule file, or `text` in its place. Even if it fails, `stamps` gets each file that it needs."""
        if text is None:
            stamps[path] = stamp(path)
        content = self.read(path) if text is None else text.encode(errors="replace")
        # The loader reads whatever is included, so those paths are looked at first.
        if problems := list(self._stray_includes(path, content, stamps, {os.path.realpath(path)})):
            raise LoadError(problems)
        rules = Rules(load_theory(path, content))
        for reference, needed in reference_files(rules.file, self.references):
            if not self._admits(needed, stamps):
                problems.append(_stray(needed.name, reference.span))
        if problems:
            raise LoadError(problems)
        return rules

    def _admits(self, path: Path, stamps: Stamps) -> bool:
        """A link that leads out is watched too, as it may be replaced by the file."""
        admitted = self.may_read(path)
        if admitted or path.is_symlink():
            stamps[path] = stamp(path)
        return admitted

    def _stray_includes(
        self, path: Path, content: bytes, stamps: Stamps, seen: set[str]
    ) -> Iterator[Diagnostic]:
        source = Source(path, tidy(decode(content, path)))
        for name in (each.items[0] for each in parse(source, []) if each.kind == "include"):
            included = path.parent / portable(name.text)
            if not self._admits(included, stamps):
                yield _stray(name.text, name.span)
            elif (identity := os.path.realpath(included)) not in seen:
                seen.add(identity)
                if len(seen) > limits.INCLUDED_FILES + 1:
                    hint = "include fewer"
                    yield Diagnostic(f"more than {limits.INCLUDED_FILES} files are included", name.span, hint)
                    return
                try:
                    yield from self._stray_includes(included, self.read(included), stamps, seen)
                except LogicadError as error:
                    yield Diagnostic(str(error), name.span, "its path starts from the file that includes it")


def _stray(name: str, span: Span) -> Diagnostic:
    return Diagnostic(str(Outside(name)), span, "move it there, or start the service with a wider `--folder`")
