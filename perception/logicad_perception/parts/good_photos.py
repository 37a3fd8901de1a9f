"""The files that a rule file's `good` declarations name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from logicad_perception.image import bit_depth, load_photo
from logicad_perception.settings import SETTINGS
from logicad_rules import LoadError, LogicadError
from logicad_rules.sources import PIN_DIGITS, Diagnostic, GoodPhoto, RuleFile, file_sha256


@dataclass(frozen=True)
class GoodFile:
    """A photo that the rule file pins is read only to teach, so a prepared machine needs no copy of it."""

    declaration: GoodPhoto
    path: Path
    pin: str
    bits: int | None

    def load(self) -> Image.Image:
        if not sha256_of(self.path, "good photo").startswith(self.declaration.sha256 or self.pin):
            message = f"`{self.declaration.photo}` is not the photo that the rules were learned from"
            hint = "put the old photo back, or remove this line and learn again"
            raise LoadError([Diagnostic(message, self.declaration.span, hint)])
        return load_photo(self.path, self.bits)


def good_files(file: RuleFile, folder: Path | None) -> tuple[GoodFile, ...]:
    """A copy counts once."""
    bits, found = bit_depth(file, folder), dict[str, GoodFile]()
    for good in file.good:
        for path in _photos(good, folder):
            pin = (
                good.sha256
                if good.sha256 and len(good.sha256) >= PIN_DIGITS
                else sha256_of(path, "good photo")
            )
            found.setdefault(pin[:PIN_DIGITS], GoodFile(good, path, pin[:PIN_DIGITS], bits))
    return tuple(found.values())


def most_telling(files: Sequence[GoodFile]) -> list[GoodFile]:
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


def _photos(good: GoodPhoto, folder: Path | None) -> Iterator[Path]:
    path = good.path(folder)
    if not path.is_dir():
        yield path
        return
    endings = {ending for ending, name in Image.registered_extensions().items() if name in Image.SAVE}
    endings &= {ending for ending, name in Image.registered_extensions().items() if name in Image.OPEN}
    found = [
        each
        for each in sorted(path.rglob("*"))
        if each.suffix.lower() in endings
        and not any(step.startswith((".", "$")) for step in each.relative_to(path).parts)
    ]
    if not found:
        raise LoadError(
            [Diagnostic(f"`{good.photo}` holds no photo", good.span, "name a folder of good photos")]
        )
    yield from found
