"""The photos that the page may list, show and add."""

import io
import os
import unicodedata
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fastapi import HTTPException

from logicad_rules import LogicadError
from logicad_rules.inspection.inputs import PHOTO_ENDINGS
from logicad_rules.inspection.inspector import needing
from logicad_rules.saving import save
from logicad_rules.server.folder import Folder, is_inside
from logicad_rules.server.markup import quoted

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

    def within(self, subfolder: str) -> list[str]:
        paths = sorted(path for path in self.path(subfolder).glob("*") if _is_photo(path.name))
        shown = (path for path in paths if self.folder.may_read(path) and path.is_file())
        return [Path(subfolder, path.name).as_posix() for path in islice(shown, MOST_PHOTOS)]

    def folders(self) -> dict[str, int]:
        """Those with photos, and how many each has."""
        found = {}
        for parent, children, files in islice(os.walk(self.base), _MOST_FOLDERS):
            children[:] = sorted(child for child in children if child[0] not in "._" and child.isprintable())
            if count := sum(map(_is_photo, files)):
                found[Path(parent).relative_to(self.base).as_posix()] = count
        return found

    def jpeg(self, name: str, side: int | None) -> bytes:
        """As teaching sees it, which a browser's own decoding need not be."""
        with needing("showing photos", "vision"):
            from logicad_perception.image import load_photo
        photo, content = load_photo(self.path(name)), io.BytesIO()
        if side:
            photo.thumbnail((side, side))
        photo.save(content, "JPEG", quality=90)
        return content.getvalue()

    def add(self, name: str, content: bytes) -> None:
        with needing("adding photos", "vision"):
            from logicad_perception.image import load_photo
        if not is_inside(self.base, self.folder.root):
            raise LogicadError(
                "photos cannot be added to `--references`, which is only read; copy them there"
            )
        name = unicodedata.normalize("NFC", name)
        quoted(name)
        path = self.folder.writable(self.base / name)
        if not _is_photo(path.name):
            raise LogicadError(f"`{name}` is not the name of a photo")
        try:
            load_photo(content)
        except LogicadError as error:
            raise LogicadError(f"`{path.name}`: {error}") from None

        def require_free() -> None:
            if path.exists() and path.read_bytes() != content:
                raise HTTPException(409, f"another photo is called `{name}` already")

        path.parent.mkdir(parents=True, exist_ok=True)
        save(path, content, last_check=require_free)


def _is_photo(name: str) -> bool:
    return name.lower().endswith(PHOTO_ENDINGS) and name.isprintable() and not name.startswith(".")
