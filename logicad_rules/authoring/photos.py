"""The photos that the page may list and show."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from PIL.Image import Image

from logicad_perception.image import depth_of, load_photo
from logicad_perception.jpeg import as_jpeg
from logicad_rules import LogicadError
from logicad_rules.files import PHOTO_ENDINGS
from logicad_rules.line.folder import Folder

_MOST_FOLDERS = 2000
MOST_PHOTOS = 500


@dataclass(frozen=True)
class Photos:
    """Names start from `base`, as they do in a `reference`."""

    folder: Folder
    base: Path

    @classmethod
    def beside(cls, folder: Folder, rule_file: Path | None) -> "Photos":
        return cls(folder, folder.references or (rule_file.parent if rule_file else folder.root))

    def path(self, name: str) -> Path:
        return self.folder.readable(self.base / name)

    def paths(self, names: Sequence[str]) -> list[Path]:
        return list(map(self.path, names))

    def within(self, subfolder: str) -> list[str]:
        paths = sorted(path for path in self.path(subfolder).glob("*") if is_photo(path.name))
        shown = (path for path in paths if self.folder.may_read(path) and path.is_file())
        return [Path(subfolder, path.name).as_posix() for path in islice(shown, MOST_PHOTOS)]

    def folder_of(self, names: Sequence[str]) -> str | None:
        """That of the first of these photos and folders, as `folders` names it."""
        if not names:
            return None
        first = Path(names[0])
        return (first.parent if is_photo(first.name) else first).as_posix()

    def folders(self) -> dict[str, int]:
        """Those with photos, and how many each has."""
        found = {}
        for parent, children, files in islice(os.walk(self.base), _MOST_FOLDERS):
            children[:] = sorted(child for child in children if child[0] not in "._" and child.isprintable())
            if count := sum(map(is_photo, files)):
                found[Path(parent).relative_to(self.base).as_posix()] = count
        return found

    def jpeg(self, name: str, side: int | None) -> bytes:
        """As teaching sees it, which a browser's own decoding need not be."""
        photo = decoded(self.path(name))
        if side:
            photo.thumbnail((side, side))
        return as_jpeg(photo)

    def first_usable(self, subfolder: str) -> str:
        for name in self.within(subfolder):
            with suppress(LogicadError):
                decoded(self.path(name))
                return name
        raise LogicadError(f"`{subfolder}` holds no photo that can be read")


def decoded(photo: Path | bytes) -> Image:
    """At the bit depth that it seems to have, as no rule file may name it yet. That is for showing only."""
    return load_photo(photo, depth_of([photo]))


def is_photo(name: str) -> bool:
    return name.lower().endswith(PHOTO_ENDINGS) and name.isprintable() and not name.startswith(".")
