"""The folder that a line was given, and the loading of rules that reach no further."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from logicad_rules import LoadError, LogicadError, Rules, loads
from logicad_rules.engine.loading import bundled
from logicad_rules.errors import reason_of
from logicad_rules.inspection.fingerprint import reference_files
from logicad_rules.language.diagnostics import Diagnostic, printable
from logicad_rules.language.grammar import parser
from logicad_rules.language.includes import Reader, read_rule_file

BUNDLED = min(bundled().values(), key=lambda path: len(path.parts)).parent
_CACHE = "LOGICAD_CACHE"


class Stamps(dict[Path, tuple[int, ...] | None]):
    """The inode, size and times of each file, just before it was read. A missing one has None."""

    def take(self, path: Path) -> None:
        try:
            status = path.stat()
            self[path] = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        except (OSError, ValueError):
            self[path] = None

    def afresh(self) -> "Stamps":
        now = Stamps()
        for path in self:
            now.take(path)
        return now

    def revision(self, *more: object) -> str:
        """A name for this state of the files, and of `more`."""
        return hashlib.sha256(ascii((self, more)).encode()).hexdigest()[:16]


def is_inside(path: Path, folder: Path) -> bool:
    """Links are followed, so none leads out."""
    return "\0" not in str(path) and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


class Forbidden(LogicadError):
    """A file may not be read, or not be written."""


def _outside(path: Path) -> str:
    return f"`{path.name}` is outside the folder that is served"


@dataclass(frozen=True)
class Folder:
    """Only `root` is written to. `references` and the bundled rule sets are read as well."""

    root: Path
    references: Path | None = None

    @classmethod
    def holding(cls, rule_files: Sequence[Path], root: Path | None, references: Path | None) -> Self:
        """`root`, or else the folder that the rule files have in common, or else the current one."""
        own = [path.resolve().parent for path in rule_files if not is_inside(path, BUNDLED)]
        if own and not root:
            root = Path(os.path.commonpath(own))
            if root == root.parent:
                raise LogicadError(
                    "the rule files have no folder in common; move them into one, or give `--folder`"
                )
        folder = cls((root or Path.cwd()).absolute(), references)
        for given in filter(None, (folder.root, references)):
            if not given.is_dir():
                raise LogicadError(f"there is no folder `{given}`")
        for path in rule_files:
            if not folder.may_read(path):
                raise LogicadError(f"`{path}` is outside `{folder.root}`; give a `--folder` that holds it")
        return folder

    def rule_files(self) -> list[Path]:
        """A version that was set aside in a conflict is no product of its own."""
        return sorted(path for path in self.root.glob("[!.]*.logic") if not path.match("*.mine*.logic"))

    def may_read(self, path: Path) -> bool:
        return any(is_inside(path, folder) for folder in (self.root, self.references, BUNDLED) if folder)

    def readable(self, path: Path) -> Path:
        if not self.may_read(path):
            raise Forbidden(_outside(path))
        return path

    def writable(self, path: Path) -> Path:
        if not is_inside(path, self.root):
            raise Forbidden(_outside(path))
        return path

    def read(self, path: Path) -> bytes:
        return read_rule_file(self.readable(path))

    def reader(self, stamps: Stamps, unsaved: Mapping[Path, str] = {}) -> Reader:
        """Reads rule files, or their `unsaved` texts, and takes a stamp of each that is read."""
        texts = {os.path.realpath(path): text for path, text in unsaved.items()}

        def read(path: Path) -> bytes:
            if self.may_read(path) and (text := texts.get(os.path.realpath(path))) is not None:
                return text.encode(errors="replace")
            self._watch(path, stamps)
            return self.read(path)

        return read

    def load(self, path: Path, stamps: Stamps, unsaved: Mapping[Path, str] = {}) -> Rules:
        """Even if it fails, `stamps` gets each file that it came to need."""
        read = self.reader(stamps, unsaved)
        rules = loads(read(path), path, read=read)
        hint = "move it there, or start the service with a wider `--folder`"
        if outside := [
            Diagnostic(_outside(needed), declaration.span, hint)
            for declaration, needed in reference_files(rules.file, self.references)
            if not self._watch(needed, stamps)
        ]:
            raise LoadError(outside)
        return rules

    def keep_caches(self) -> None:
        """Taught parts and a model's replies come from the line's photos, and so stay in its folder."""
        if os.environ.get(_CACHE):
            return
        inside = self.writable(self.root / ".logicad-cache")
        # Parser tables are pickles, by which anyone who may write here could run code. So they get no cache.
        os.environ[_CACHE] = os.devnull
        for grammar in ("rules", "facts"):
            parser(grammar)
        os.environ[_CACHE] = str(inside)

    def plainly(self, error: Exception | str) -> str:
        """A message for someone at the page, who has no use for underlined source or the server's paths."""
        if isinstance(error, LoadError):
            lines = [
                f"`{each.span.source.path.name}`, line {each.span.line}: {each.message}; {each.help}"
                for each in error.diagnostics
            ]
        else:
            lines = (error if isinstance(error, str) else reason_of(error)).splitlines()
        message = "\n".join(map(printable, lines))
        for folder in filter(None, (self.references, self.root)):
            message = message.replace(os.path.join(folder.absolute(), ""), "")  # noqa: PTH118
        return message

    def _watch(self, path: Path, stamps: Stamps) -> bool:
        """Whether it may be read. A link that leads out is watched too, as the file may replace it."""
        admitted = self.may_read(path)
        if admitted or path.is_symlink():
            stamps.take(path)
        return admitted
