"""Rule files on disk, as the page reads, writes, starts and removes them."""

import codecs
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from hashlib import sha256
from itertools import count
from pathlib import Path

from pydantic import BaseModel, Field

from logicad_rules import LogicadError
from logicad_rules.language.text import decode, tidy
from logicad_rules.line.folder import Forbidden
from logicad_rules.line.products import Product, Products
from logicad_rules.saving import save


class Conflict(LogicadError):
    """Writing a file would destroy what someone else has put there."""


class RuleText(BaseModel):
    text: str
    version: str = Field(description="The SHA-256 of the file, which saving it needs")


def rule_text(content: bytes, name: object) -> RuleText:
    return RuleText(text=tidy(decode(content, name)), version=sha256(content).hexdigest())


def free_path(path: Path) -> Path:
    """`path`, with a number after it if that is taken."""
    paths = (path.with_name(f"{path.name}-{number}") if number > 1 else path for number in count(1))
    return next(each for each in paths if not os.path.lexists(each))


class RuleFiles:
    def __init__(self, products: Products) -> None:
        self._products = products
        self._folder = products.folder
        self._writing = threading.Lock()

    def read(self, path: Path) -> RuleText:
        """A file that is gone counts as empty, so that the page can write it again."""
        return rule_text(self._folder.read(path) if os.path.lexists(path) else b"", path)

    def write(
        self, texts: Mapping[Path, str], is_known: Callable[[Path, RuleText], bool]
    ) -> dict[Path, RuleText]:
        """All or none, and only over files that still are as the page knows them."""

        def require_known(path: Path) -> None:
            if not is_known(path, self.read(path)):
                raise Conflict(f"`{path.name}` was changed elsewhere, so it was not overwritten")

        written = {}
        with self._writing, ExitStack() as undoing:
            for path in map(self._folder.writable, texts):
                require_known(path)
                if path.exists() and not os.access(path, os.W_OK):
                    raise Forbidden(f"`{path.name}` is read-only")
            for path, text in texts.items():
                old = self._folder.read(path) if path.exists() else b""
                save(path, new := _in_the_form_of(old, text), last_check=partial(require_known, path))
                undoing.callback(save, path, old)
                written[path] = rule_text(new, path)
            undoing.pop_all()
        return written

    def new_path(self, name: str) -> Path:
        path = self._folder.writable(self._folder.root / f"{name}.logic")
        if self._products.find(name) or os.path.lexists(path):
            raise Conflict(f"there is a product or a file called `{name}` already")
        return path

    def start(self, name: str, text: str) -> Product:
        with self._writing:
            save(path := self.new_path(name), text.encode(), last_check=lambda: self.new_path(name))
            return self._products.add(path)

    def remove(self, product: Product) -> Path:
        """Gives the name under which its file is kept."""
        path = self._folder.writable(product.path)
        if users := self.users_of(path, but=product):
            raise LogicadError(f"`{users[0].name}` includes `{path.name}`, so it stays")
        with self._writing:
            kept = free_path(path.with_name(f"{path.name}.removed"))
            if path.exists():
                path.rename(kept)
            self._products.remove(product)
        return kept

    def users_of(self, path: Path, *, but: Product) -> list[Product]:
        """The other products whose rules in force include this file."""
        return [
            each
            for each in self._products
            if each is not but
            and (inspector := each.inspector)
            and any(source.path.resolve() == path.resolve() for source in inspector.rules.file.sources)
        ]


def _in_the_form_of(old: bytes, text: str) -> bytes:
    """A file keeps the line ends and the byte-order mark that its editor gave it."""
    content = (text.replace("\n", "\r\n") if b"\r\n" in old else text).encode(errors="replace")
    return codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + content
