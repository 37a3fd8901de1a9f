"""The rule files around those that are being edited, and which of them include which."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from logicad_rules.analysis.editing.index import Index
from logicad_rules.errors import LogicadError
from logicad_rules.language.includes import read_rule_file

# An editor may be opened on a whole home folder.
MOST_FOLDERS = 1_000

_PRODUCT = re.compile(rb"^(?:\xef\xbb\xbf)?\s*product\s+(?!at\b)\S", re.I | re.M)


def rule_files(folders: Iterable[Path]) -> list[Path]:
    """Those in the folders and under them, the nearest first. Hidden folders are passed over."""
    queue, found = list(dict.fromkeys(folders)), dict[Path, None]()
    for folder in queue:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in sorted(entries, key=lambda each: each.name):
                if entry.name.lower().endswith(".logic") and entry.is_file():
                    found[Path(entry).resolve()] = None
                elif (
                    len(queue) < MOST_FOLDERS and entry.name[0] != "." and entry.is_dir(follow_symlinks=False)
                ):
                    queue.append(Path(entry))
    return list(found)


@dataclass(frozen=True)
class Workspace:
    """`texts` are those of the open files, by real path. `saved` are the rule files on disk."""

    texts: Mapping[Path, str]
    saved: Sequence[Path] = ()

    def read(self, path: Path) -> bytes:
        text = self.texts.get(Path(os.path.realpath(path)))
        return read_rule_file(path) if text is None else text.encode(errors="replace")

    def root(self, path: Path) -> Path:
        """The file through which to understand this one: the first that includes it, or itself.

        A file that names its `product` stands by itself.
        """
        chain = [path]
        while not _PRODUCT.search(self.read(chain[-1])):
            real = os.path.realpath(chain[-1])
            users = (each.path for each in self._mentioning(chain[-1].name, chain) if real in each.sources)
            if not (user := next(users, None)):
                break
            chain.append(user)
        return chain[-1]

    def index(self, path: Path) -> Index:
        return Index(self.root(path), self.read)

    def others(self, index: Index) -> list[Index]:
        """The rule files that may share an included file with this one."""
        return list(self._mentioning("include", [index.path]))

    def _mentioning(self, word: str, but: Sequence[Path]) -> Iterator[Index]:
        for path in dict.fromkeys((*self.texts, *self.saved)):
            with suppress(LogicadError):
                if path not in but and word.encode(errors="replace").lower() in self.read(path).lower():
                    yield Index(path, self.read)
