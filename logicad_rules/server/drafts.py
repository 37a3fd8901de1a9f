"""What the page does with a rule file's text before it is saved, and the saving."""

import codecs
import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from logicad_rules import LoadError, LogicadError, Rules
from logicad_rules.inspection.inputs import Input
from logicad_rules.inspection.inspector import Inspector, needing
from logicad_rules.language.diagnostics import Diagnostic
from logicad_rules.report.inspection import Inspection
from logicad_rules.saving import save
from logicad_rules.server.checking import rule_text_of, rule_texts
from logicad_rules.server.folder import Stamps
from logicad_rules.server.markup import Markup, as_name
from logicad_rules.server.photos import Photos
from logicad_rules.server.products import TEACHING, Product, Products, warmed
from logicad_rules.server.schemas import RuleText


class Drafts:
    def __init__(self, products: Products) -> None:
        self._products = products
        self._folder = products.folder
        self._writing = threading.Lock()
        self._last_tried: tuple[object, Inspector] | None = None

    def start(self, words: str, photo_folder: str) -> Product:
        path = self._new_file(name := as_name(words))
        photos = Photos.beside(self._folder, path).within(photo_folder)
        if not photos:
            raise LogicadError(f"`{photo_folder}` holds no photos")
        text = Markup(f"product {name}\n").with_reference(photos[0]).text
        with self._writing:
            save(path, text.encode(), last_check=lambda: self._new_file(name))
            return self._products.add(path)

    def add_photo(self, words: str, photo: str, content: bytes) -> str:
        """Only before the start, so that no photo joins another product's good ones. Returns its folder."""
        path = self._new_file(name := as_name(words))
        Photos.beside(self._folder, path).add(f"{name}/good/{Path(photo).name}", content)
        return f"{name}/good"

    def outline(self, path: Path, markup: Markup) -> dict[str, Any]:
        """All that the page shows of a text."""
        problems, texts, count = [], {}, 0
        try:
            rules = self._folder.load(path, {}, markup.text)
            texts, count = rule_texts(rules), sum(rule.formula is not None for rule in rules.file.rules)
        except LoadError as error:
            problems = [_problem(each, path) for each in error.diagnostics]
        except LogicadError as error:
            problems = [{"message": str(error), "help": ""}]
        return {
            "text": markup.text,
            "references": [{"photo": photo, "marks_file": file} for photo, file in markup.references.items()],
            "boxes": markup.boxes,
            "rules": texts,
            "written": count,
            "problems": problems,
        }

    def masks(self, path: Path, text: str, photo: str) -> list[dict[str, Any]]:
        """The outline that each mark on one reference is traced to, which is what teaching starts from."""
        with needing("tracing masks", "vision"):
            from logicad_perception.parts.references import References
            from logicad_perception.parts.tracing import trace_references

            references = References.read(self._folder.load(path, {}, text), self._folder.references)
            shown = tuple(each for each in references.photos if each.name == photo)[:1]
            if not shown:
                return []
            with TEACHING:
                canvas, (traced,) = trace_references(replace(references, photos=shown, inspect=(), ignore=()))
        return [
            {
                "name": each.mark.part,
                "outline": (each.shape.outline.reshape(-1, 2) / canvas.scale).round(1).tolist(),
            }
            for each in traced.traces
        ]

    def learn(self, path: Path, text: str, photos: Sequence[str]) -> tuple[str, list[str]]:
        from logicad_rules.cli.learn import learn_text

        good = list(map(Photos.beside(self._folder, path).path, photos))
        rules = self._folder.load(path, {}, text)
        with TEACHING:
            learned = learn_text(rules, good, self._folder.references)
        return learned.text, list(learned.notes)

    def try_on(self, path: Path, text: str, product: Input) -> Inspection:
        stamps: Stamps = {}
        rules = self._folder.load(path, stamps, text)
        return self._inspector(rules, (path, rules.sha256, stamps)).inspect(product)

    def save(self, path: Path, draft: RuleText) -> RuleText:
        """Only a text that loads, and only over the version that it was made from."""
        self._folder.writable(path)
        self._folder.load(path, {}, draft.text)

        def unchanged() -> bytes:
            content = self._folder.read(path) if path.exists() else None
            if content is None or rule_text_of(content, path).version != draft.version:
                raise HTTPException(409, f"`{path.name}` was changed elsewhere, so it was not overwritten")
            return content

        with self._writing:
            old = unchanged()
            if not os.access(path, os.W_OK):
                raise HTTPException(403, f"`{path.name}` is read-only")
            # The file keeps the line ends and the byte-order mark that its editor gave it.
            text = draft.text.replace("\n", "\r\n") if b"\r\n" in old else draft.text
            content = codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + text.encode(errors="replace")
            save(path, content, last_check=unchanged)
        return rule_text_of(content, path)

    def _new_file(self, name: str) -> Path:
        path = self._folder.writable(self._folder.root / f"{name}.logic")
        if self._products.find(name) or os.path.lexists(path):
            raise HTTPException(409, f"there is a product or a file called `{name}` already")
        return path

    def _inspector(self, rules: Rules, basis: object) -> Inspector:
        tried = self._last_tried
        if not tried or tried[0] != basis:
            options = replace(self._products.options, overlay=True, repair=True)
            tried = self._last_tried = basis, warmed(Inspector(rules, options))
        return tried[1]


def _problem(diagnostic: Diagnostic, path: Path) -> dict[str, Any]:
    span = diagnostic.span
    if span.source.path != path:
        return {
            "message": f"{span.source.path.name}:{span.line}: {diagnostic.message}",
            "help": diagnostic.help,
        }
    place = {"line": span.line, "column": span.column, "length": span.end - span.start}
    return {"message": diagnostic.message, "help": diagnostic.help, **place}
