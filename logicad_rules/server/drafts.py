"""Work on drafts: what is wrong with one, what it makes of photos, and the saving."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from logicad_rules import Inspection, Inspector, LoadError, LogicadError
from logicad_rules.analysis.editing.lexicon import keywords
from logicad_rules.errors import needing
from logicad_rules.inspection.inputs import Input
from logicad_rules.line.folder import Stamps
from logicad_rules.line.products import Product, Products
from logicad_rules.line.teaching import teaching
from logicad_rules.server.assisting import placed
from logicad_rules.server.changes import leftovers
from logicad_rules.server.checking import external_of
from logicad_rules.server.draft import Draft
from logicad_rules.server.rule_files import RuleFiles
from logicad_rules.server.schemas import RuleText


class Drafts:
    def __init__(self, products: Products) -> None:
        self._products = products
        self._files = RuleFiles(products)
        self._outlined: dict[Path, tuple[Draft, Stamps, dict[str, Any]]] = {}
        # What came of teaching the last revision that needed it.
        self._taught: dict[str, Inspector | LogicadError] = {}

    def outline(self, draft: Draft) -> dict[str, Any]:
        """All that the page shows of a draft. It asks every second, in case another file has changed."""
        last = self._outlined.get(draft.path)
        if not (last and last[0] == draft and last[1].afresh() == last[1]):
            stamps = Stamps()
            last = self._outlined[draft.path] = draft, stamps, _outline(draft, stamps)
        outline = last[2]
        if isinstance(failure := self._taught.get(outline["revision"]), LogicadError):
            return outline | {"problems": [{"message": draft.folder.plainly(failure)}]}
        return outline

    def masks(self, draft: Draft, photo: str) -> list[dict[str, Any]]:
        rules = draft.load()
        with needing("tracing masks", "vision"), teaching.turn():
            from logicad_perception.parts import outlines

            traced = outlines(rules, draft.folder.references, photo)
        return [{"name": name, "outline": outline} for name, outline in traced]

    def discover(self, draft: Draft, subfolder: str) -> dict[str, Any]:
        """A new text, with the parts that recur in these good photos marked."""
        with needing("finding parts", "vision"):
            from logicad_rules.learning.starting import start

        photos = list(map(draft.photos.path, draft.photos.within(subfolder)))
        with teaching.turn():
            found = start(photos, draft.path, references=draft.folder.references)
        return {"text": found.text, "notes": list(map(draft.folder.plainly, found.notes))}

    def learn(
        self, draft: Draft, photos: Sequence[str], good: Sequence[str], bad: Sequence[str], *, force: bool
    ) -> dict[str, Any]:
        with needing("learning rules", "vision"):
            from logicad_rules.learning.learn import learn

        def paths(names: Sequence[str]) -> list[Path]:
            return list(map(draft.photos.path, names))

        rules, references = draft.load(), draft.folder.references
        with teaching.turn():
            learned = learn(
                rules, paths(photos), good=paths(good), bad=paths(bad), references=references, force=force
            )
        changes, notes = (list(map(draft.folder.plainly, each)) for each in (learned.changes, learned.notes))
        return {"text": learned.text, "changes": changes, "notes": notes}

    def try_on(self, draft: Draft, item: Input) -> tuple[Inspection, str]:
        """With the `revision` that the outline has while the result holds."""
        revision = self.outline(draft)["revision"]
        return self.inspector(draft).inspect(item, repair=True).drawn(text=False), revision

    def compare(self, draft: Draft) -> list[str]:
        theirs, mine = self._files.read(draft.path).text.split("\n"), draft.text.split("\n")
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
        users = {other: path for path in draft.texts for other in self._files.users_of(path, but=product)}
        for other, path in users.items():
            try:
                draft.for_file(other.path).load()
            except LogicadError as error:
                reason = draft.folder.plainly(error)
                raise LogicadError(f"`{other.name}` includes `{path.name}` too: {reason}") from None
        included = {source.path.resolve() for source in rules.file.sources}
        written = self._files.write(
            {
                path: text
                for path, text in draft.texts.items()
                if path.resolve() in included or self._files.users_of(path, but=product)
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
            inspector = self._products.make_inspector(draft.load())
            try:
                taught = teaching.prepared(inspector)
            except LogicadError as error:
                taught = error
            self._taught = {revision: taught}
        if isinstance(taught, LogicadError):
            raise taught.with_traceback(None)
        return taught


def _outline(draft: Draft, stamps: Stamps) -> dict[str, Any]:
    markup, references = draft.markup, list(_references(draft, stamps))
    rules, problems, left = None, [], None
    try:
        rules = draft.load(stamps)
    except LoadError as error:
        problems, left = [placed(each, draft) for each in error.diagnostics], leftovers(draft)
    except LogicadError as error:
        problems = [{"message": draft.folder.plainly(error)}]
    return {
        "text": draft.text,
        "revision": stamps.revision(draft.texts),
        "references": references,
        "good_folder": draft.photos.folder_of([each.name for each in (*markup.references, *markup.good)]),
        "boxes": markup.boxes,
        "written": markup.rule_count,
        "external": external_of(rules) if rules else [],
        "problems": problems,
        "leftovers": left,
        "keywords": [word for words in keywords().values() for word in words],
    }


def _references(draft: Draft, stamps: Stamps) -> Iterator[dict[str, Any]]:
    for photo, pin, marks_file in draft.markup.references:
        with suppress(LogicadError):
            stamps.take(draft.photos.path(photo))
        sha256 = draft.photos.sha256(photo)
        is_replaced = bool(pin and sha256 and not sha256.startswith(pin.lower()))
        yield {"photo": photo, "sha256": sha256, "is_replaced": is_replaced, "marks_file": marks_file}
