"""Photos from the user's computer. Each upload waits in a folder of its own, so that none joins another."""

import shutil
import unicodedata
from pathlib import Path
from typing import Literal

from logicad_rules import LogicadError
from logicad_rules.authoring.markup import quoted
from logicad_rules.authoring.photos import Photos, decoded, is_photo
from logicad_rules.authoring.rule_files import free_path
from logicad_rules.line.folder import Folder, is_inside
from logicad_rules.saving import save


class Uploads:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._waiting = folder.root / ".logicad-uploads"
        # What is there was left by a page that was closed.
        shutil.rmtree(self._waiting, ignore_errors=True)

    def add(self, upload: int, name: str, content: bytes) -> None:
        quoted(name := unicodedata.normalize("NFC", Path(name).name))
        if not is_photo(name):
            raise LogicadError("it is not named as a photo")
        decoded(content)
        self._path(upload).mkdir(parents=True, exist_ok=True)
        save(self._folder.writable(self._path(upload) / name), content)

    def keep(self, upload: int, photos: Photos, product: str, label: Literal["good", "bad"]) -> str:
        """Gives the photos' new folder, as `photos` names it."""
        if not is_inside(photos.base, self._folder.root):
            raise LogicadError(
                "photos cannot be added to `--references`, which is only read; copy them there"
            )
        if not self._path(upload).is_dir():
            raise LogicadError("the uploaded photos are gone; choose them again")
        target = self._folder.writable(free_path(photos.base / product / label))
        target.parent.mkdir(exist_ok=True)
        self._path(upload).rename(target)
        return target.relative_to(photos.base).as_posix()

    def discard(self, upload: int) -> None:
        shutil.rmtree(self._path(upload), ignore_errors=True)

    def _path(self, upload: int) -> Path:
        return self._folder.writable(self._waiting / str(upload))
