"""The editing of a line's products: starting one, trying its draft, and saving that."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from logicad_rules import Inspection, Inspector, LogicadError
from logicad_rules.authoring.draft import Draft
from logicad_rules.authoring.markup import Markup, as_name, as_word
from logicad_rules.authoring.outline import outline_of
from logicad_rules.authoring.photos import Photos
from logicad_rules.authoring.rule_files import RuleFiles, RuleText
from logicad_rules.authoring.uploads import Uploads
from logicad_rules.inspection.inputs import Input
from logicad_rules.line.folder import Stamps
from logicad_rules.line.products import Product, Products
from logicad_rules.line.teaching import teaching


class Editor:
    def __init__(self, products: Products) -> None:
        self.products = products
        self.files = RuleFiles(products)
        self.uploads = Uploads(products.folder)
        self._outlined: dict[Path, tuple[Draft, Stamps, dict[str, Any]]] = {}
        # What came of teaching the last revision that needed it.
        self._taught: dict[str, Inspector | LogicadError] = {}

    def start(self, words: str, subfolder: str, upload: int | None) -> tuple[Product, str]:
        """A new product, and the folder of its good photos: those of the upload, or else of the subfolder."""
        if not (name := as_word(words)):
            raise LogicadError(f"`{words}` is not a name: use letters or digits")
        photos = Photos.beside(self.products.folder, self.files.new_path(name))
        good = subfolder if upload is None else self.uploads.keep(upload, photos, name, "good")
        # Without the declaration, which cannot start with a digit, a product has its file's name.
        markup = Markup(f"product {name}\n" if as_name(name) == name else "")
        return self.files.start(name, markup.with_reference(photos.first_usable(good)).text), good

    def outline(self, draft: Draft) -> dict[str, Any]:
        """It is remembered, as the page asks every second in case another file has changed."""
        last = self._outlined.get(draft.path)
        if not (last and last[0] == draft and last[1].afresh() == last[1]):
            stamps = Stamps()
            last = self._outlined[draft.path] = draft, stamps, outline_of(draft, stamps)
        outline = last[2]
        if isinstance(failure := self._taught.get(outline["revision"]), LogicadError):
            return outline | {"problems": [{"message": draft.folder.plainly(failure)}]}
        return outline

    def try_on(self, draft: Draft, item: Input) -> tuple[Inspection, str]:
        """With the `revision` that the outline has while the result holds."""
        revision = self.outline(draft)["revision"]
        return self.inspector(draft).inspect(item, repair=True).drawn(text=False), revision

    def compare(self, draft: Draft) -> list[str]:
        theirs, mine = self.files.read(draft.path).text.split("\n"), draft.text.split("\n")
        return list(difflib.unified_diff(theirs, mine, lineterm=""))[2:]

    def save(self, product: Product, draft: Draft, version: str, were: Mapping[Path, str]) -> RuleText:
        """Only what the line can run, over the file of that `version` and includes whose texts `were` those.

        Marks with no rule yet are saved too, as long as that takes nothing off the line.
        """
        rules = draft.load()
        # Teaching may have failed for want of a connection.
        self._taught = {key: each for key, each in self._taught.items() if isinstance(each, Inspector)}
        if product.inspector or draft.markup.rule_count:
            self.inspector(draft)
        users = {other: path for path in draft.texts for other in self.files.users_of(path, but=product)}
        for other, path in users.items():
            try:
                draft.for_file(other.path).load()
            except LogicadError as error:
                reason = draft.folder.plainly(error)
                raise LogicadError(f"`{other.name}` includes `{path.name}` too: {reason}") from None
        included = {source.path.resolve() for source in rules.file.sources}
        written = self.files.write(
            {
                path: text
                for path, text in draft.texts.items()
                if path.resolve() in included or self.files.users_of(path, but=product)
            },
            lambda path, now: now.version == version if path == draft.path else now.text == were[path],
        )
        for each in (product, *users):
            each.reload()
        return written[draft.path]

    def inspector(self, draft: Draft) -> Inspector:
        """Taught as the line would. A failure is kept too, so that each of a hundred photos need not wait."""
        revision = self.outline(draft)["revision"]
        if not (taught := self._taught.get(revision)):
            inspector = self.products.make_inspector(draft.load())
            try:
                taught = teaching.prepared(inspector)
            except LogicadError as error:
                taught = error
            self._taught = {revision: taught}
        if isinstance(taught, LogicadError):
            raise taught.with_traceback(None)
        return taught
