"""The good and the bad photos that a rule file lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from logicad_perception.image import bit_depth, load_photo
from logicad_perception.settings import SETTINGS
from logicad_rules import LoadError, LogicadError
from logicad_rules.sources import PIN_DIGITS, Diagnostic, ListedPhoto, RuleFile, file_sha256, photos_at


@dataclass(frozen=True)
class PhotoFile:
    """A photo that the rule file pins is read only to teach, so a prepared machine needs no copy of it."""

    declaration: ListedPhoto
    label: str
    path: Path
    pin: str
    bits: int | None

    def load(self) -> Image.Image:
        if not sha256_of(self.path, f"{self.label} photo").startswith(self.declaration.sha256 or self.pin):
            message = f"`{self.declaration.photo}` is not the photo that the rules were learned from"
            hint = "put the old photo back, or remove this line and learn again"
            raise LoadError([Diagnostic(message, self.declaration.span, hint)])
        return load_photo(self.path, self.bits)


def listed_files(file: RuleFile, label: Literal["good", "bad"], folder: Path | None) -> tuple[PhotoFile, ...]:
    """A copy counts once."""
    if not (entries := file.good if label == "good" else file.bad):
        return ()
    bits, found = bit_depth(file, folder), dict[str, PhotoFile]()
    for listed in entries:
        if not (paths := photos_at(listed.path(folder))):
            hint = f"name a folder of {label} photos"
            raise LoadError([Diagnostic(f"`{listed.photo}` holds no photo", listed.span, hint)])
        for path in paths:
            pin = listed.sha256 or ""
            pin = (pin if len(pin) >= PIN_DIGITS else sha256_of(path, f"{label} photo"))[:PIN_DIGITS]
            found.setdefault(pin, PhotoFile(listed, label, path, pin, bits))
    return tuple(found.values())


def most_telling(files: Sequence[PhotoFile]) -> list[PhotoFile]:
    """All of a few. Of many, a spread of the earlier ones, and the last, which mended the latest mistakes."""
    if len(files) <= SETTINGS.most_good:
        return list(files)
    last = SETTINGS.most_good // 3
    earlier = np.linspace(0, len(files) - last - 1, SETTINGS.most_good - last).astype(int)
    return [*(files[index] for index in earlier), *files[-last:]]


def sha256_of(path: Path, role: str) -> str:
    try:
        return file_sha256(path)
    except OSError as error:
        raise LogicadError(
            f"cannot read the {role} `{path}`: {error.strerror}; `references=` names its folder"
        ) from None
