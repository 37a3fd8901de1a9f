"""What a person says of a past product. Its photo is copied to where rules are learned from."""

from pathlib import Path
from typing import Literal

from logicad_rules import LogicadError
from logicad_rules.line.archive.history import Stored
from logicad_rules.line.archive.store import Archive
from logicad_rules.line.folder import Folder
from logicad_rules.line.products import Product
from logicad_rules.saving import save

Label = Literal["good", "bad"]


class Reviews:
    """Photos go by the names that a rule file would give them."""

    def __init__(self, archive: Archive, folder: Folder) -> None:
        self._archive, self._folder = archive, folder

    def set(self, product: Product, result: Stored, label: Label | None) -> None:
        number, base = result.fields["id"], self._base(product)
        with self._archive.reading() as db:
            row = db.execute("SELECT photo FROM reviews WHERE result = ?", [number]).fetchone()
        old, name = row and base / row[0], None
        if label:
            photo = next((each for each in (result.photo, old) if each and each.is_file()), None)
            if not photo:
                raise LogicadError("this result has no photo to learn from")
            # The archive's name for it is unique, also among archives.
            name = f"{product.path.stem}/reviewed/{label}/{number}-{photo.name.rpartition('-')[2]}"
            self._folder.writable(base / name).parent.mkdir(parents=True, exist_ok=True)
            save(base / name, photo.read_bytes())
        with self._archive.writing() as db:
            db.execute("DELETE FROM reviews WHERE result = ?", [number])
            if name:
                db.execute("INSERT INTO reviews VALUES (?, ?, ?, ?)", [number, product.name, label, name])
        # Taking away a photo that the rules name would stop the line.
        if old and row[0] != name and not _is_named(old, product):
            self._folder.writable(old).unlink(missing_ok=True)

    def of(self, product: Product) -> dict[str, list[str]]:
        """The photos under each label."""
        with self._archive.reading() as db:
            rows = db.execute("SELECT label, photo FROM reviews WHERE product = ?", [product.name]).fetchall()
        there = [(label, name) for label, name in rows if (self._base(product) / name).is_file()]
        return {wanted: [name for label, name in there if label == wanted] for wanted in ("good", "bad")}

    def _base(self, product: Product) -> Path:
        return self._folder.references or product.path.parent


def _is_named(photo: Path, product: Product) -> bool:
    sources = product.inspector.rules.file.sources if product.inspector else ()
    return photo in product.state.files or any(photo.name in source.text for source in sources)
