"""Drawn boxes as changes to a rule file's text. All else in it, comments included, stays as it is.

It works on the syntax tree, so boxes can be drawn while a rule still has a mistake.
"""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from logicad_rules import LogicadError
from logicad_rules.language.diagnostics import Source, Span
from logicad_rules.language.includes import portable
from logicad_rules.language.parse import parse
from logicad_rules.language.syntax import Phrase
from logicad_rules.language.words import Words, normalise

Corner = Annotated[float, Field(allow_inf_nan=False, gt=-1e6, lt=1e6)]

_NAME = re.compile(r"[^\W\d][\w\u0300-\u036f\u0900-\u0eff]*")
# Where a new declaration goes: after the last of its own kind, or else of a kind before it.
_ORDER = ("product", "include", "sort", "part", "reference", "inspect", "ignore", "zone")


class Drawn(BaseModel):
    """A mark of a part on `photo`, or a zone or a clip on the first reference."""

    role: Literal["mark", "zone", "inspect", "ignore"]
    corners: tuple[Corner, Corner, Corner, Corner]
    photo: str | None = None
    name: str = ""
    kind: str = ""
    bulk: bool = False
    grid: tuple[int, int] | None = None
    follows: str = ""


class _Placed(NamedTuple):
    box: Drawn
    phrase: Phrase


def as_name(words: str) -> str:
    """What a person types, such as `Long screw`, as a name in a rule file."""
    name = normalise(words)
    if not _NAME.fullmatch(name):
        raise LogicadError(f"`{words}` is not a name: start with a letter, and use letters, digits and `_`")
    return name


def quoted(photo: str) -> str:
    if not photo.isprintable() or "\\" in photo or not unicodedata.is_normalized("NFC", photo):
        raise LogicadError(f"a rule file cannot name `{photo}`: give the photo a plainer name")
    return '"' + photo.replace('"', '\\"') + '"'


class Markup:
    """Each change gives a new one. A box is known by its place in `boxes`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._declarations = parse(Source(Path(), text), [])
        self._placed = list(self._find_boxes())

    @property
    def boxes(self) -> list[Drawn]:
        return [each.box for each in self._placed]

    @property
    def references(self) -> dict[str, str | None]:
        """Each photo, with the file that holds its marks."""
        return {
            portable(photo.text): file and file.items[0].text
            for photo, file, *_ in (each.items for each in self._all("reference"))
        }

    def index_of(self, box: Drawn) -> int:
        """By where it lies, since the page may name a box before an earlier change has renumbered them."""
        place = box.role, box.photo, box.corners
        found = [i for i, each in enumerate(self.boxes) if (each.role, each.photo, each.corners) == place]
        if not found:
            raise LogicadError("that box is no longer in the text")
        return max(found, key=lambda index: _same(self._placed[index].box.name, box.name))

    def with_reference(self, photo: str) -> "Markup":
        return self if photo in self.references else self._declare("reference", f"reference {quoted(photo)}:")

    def without_reference(self, photo: str) -> "Markup":
        marked = {box.name for box in self.boxes if box.photo == photo}
        markup = self._remove(self._reference(photo).span)
        for part in marked:
            markup = markup._forget(part)
        return markup

    def with_box(self, box: Drawn, index: int | None = None) -> "Markup":
        """Adds the box, or puts it in the place of the one at `index`."""
        names = {
            field: as_name(word) for field in ("kind", "follows") if (word := getattr(box, field).strip())
        }
        names["name"] = as_name(box.name) if box.role in ("mark", "zone") else ""
        box = box.model_copy(update={"kind": "", "follows": ""} | names)
        if index is None:
            changed = self._add_mark(box) if box.role == "mark" else self._declare(box.role, _line(box))
        else:
            old, phrase = self._placed[index]
            if (old.role, old.photo) != (box.role, box.photo):
                return self.without_box(index).with_box(box)
            changed = self._rewrite(phrase.span, _line(box))
        if len(changed.boxes) != len(self.boxes) + (index is None):
            raise LogicadError(f"`{box.name}` is a word of the language; choose another name")
        if box.role != "mark":
            return changed
        changed = changed._declare_part(box, is_new=index is None or not _same(old.name, box.name))
        return changed if index is None else changed._forget(old.name)

    def without_box(self, index: int) -> "Markup":
        box, phrase = self._placed[index]
        return self._remove(phrase.span)._forget(box.name)

    def _find_boxes(self) -> Iterator[_Placed]:
        bulk = {normalise(part.items[0].text) for part in self._all("part") if part.items[2]}
        for declaration in self._declarations:
            found: list[tuple[Phrase, Phrase, dict[str, object]]] = []
            match declaration.kind, declaration.items:
                case "reference", [photo, _, *marks]:
                    for mark in filter(None, marks):
                        name, kind, at = mark.items
                        about = {
                            "photo": portable(photo.text),
                            "name": name.text,
                            "kind": kind.text if kind else "",
                        }
                        found.append((mark, at, about | {"bulk": normalise(name.text) in bulk}))
                case "zone", [name, grid, before, at, after]:
                    follows = (before or after).items[0].text if before or after else ""
                    cells = grid and tuple(int(each.value) for each in grid.items)
                    found.append((declaration, at, {"name": name.text, "grid": cells, "follows": follows}))
                case (("inspect" | "ignore"), [at]):
                    found.append((declaration, at, {}))
            for phrase, at, fields in found:
                corners = [float(each.value) for each in at.items]
                if len(corners) == 4 and max(map(abs, corners)) < 1e6:
                    yield _Placed(
                        Drawn.model_validate(fields | {"role": phrase.kind, "corners": corners}), phrase
                    )

    def _all(self, kind: str) -> list[Phrase]:
        return [each for each in self._declarations if each.kind == kind]

    def _named(self, kind: str, name: str) -> Phrase | None:
        return next((each for each in self._all(kind) if _same(each.items[0].text, name)), None)

    def _reference(self, photo: str | None) -> Phrase:
        for reference in self._all("reference"):
            if portable(reference.items[0].text) == photo:
                return reference
        raise LogicadError(f"`{photo}` is not a reference, or its declaration has a mistake")

    def _add_mark(self, box: Drawn) -> "Markup":
        reference = self._reference(box.photo)
        marks = [each for each in self._placed if each.box.photo == box.photo]
        # A later mark lies on top, so a tray that is drawn after its pins still goes before them.
        if inner := next((each for each in marks if _encloses(box, each.box)), None):
            return self._splice(inner.phrase.span.start, inner.phrase.span.start, f"{_line(box)}\n    ")
        end = self._end_of(reference.span)
        colon = "" if end > reference.span.end or any(reference.items[2:]) else ":"
        line_end = self._line_end(end)
        return self._splice(end, line_end, f"{colon}{self.text[end:line_end]}\n    {_line(box)}")

    def _declare_part(self, box: Drawn, *, is_new: bool) -> "Markup":
        """A mark that is new to its part may add `bulk`. Only changing one that it has takes that away."""
        part = self._named("part", box.name)
        if not part and self._all("include"):
            # It may be declared there. If it is not, the error in the text says so.
            return self
        sort = part.items[1].text if part and part.items[1] else f"{box.name}_kind" if box.kind else None
        name = part.items[0].text if part else box.name
        bulk = box.bulk or bool(is_new and part and part.items[2])
        line = f"part {name}" + (f": {sort}" if sort else "") + " bulk" * bulk
        markup = self._rewrite(part.span, line) if part else self._declare("part", line)
        if not (sort and box.kind):
            return markup
        if declared := markup._named("sort", sort):
            kinds = declared.items[1].items
            if any(_same(kind.text, box.kind) for kind in kinds):
                return markup
            return markup._splice(kinds[-1].span.end, kinds[-1].span.end, f", {box.kind}")
        return markup if part and part.items[1] else markup._declare("sort", f"sort {sort}: {box.kind}")

    def _forget(self, name: str) -> "Markup":
        """Drops a part that nothing mentions any more, and the sort that was made for it."""
        markup = self
        for kind, word in (("part", name), ("sort", f"{name}_kind")):
            declared = markup._named(kind, word)
            if declared and not (any(markup.references.values()) or markup._mentions(word, declared)):
                markup = markup._remove(declared.span)
        return markup

    def _mentions(self, name: str, but: Phrase) -> bool:
        rest = (each.span.text for each in self._declarations if each is not but and each.kind != "product")
        code = re.sub(r'"(?:\\"|[^"\n])*"|#.*', "", "\n".join(rest))
        return any(_same(word, name) for word in set(_NAME.findall(code)))

    def _declare(self, kind: str, line: str) -> "Markup":
        for earlier in reversed(_ORDER[: _ORDER.index(kind) + 1]):
            if found := self._all(earlier):
                end = self._line_end(self._end_of(found[-1].span))
                return self._splice(end, end, "\n" * (1 if earlier == kind != "reference" else 2) + line)
        return Markup(f"{self.text.rstrip()}\n\n{line}\n".lstrip())

    def _end_of(self, span: Span) -> int:
        """The span of a reference with no marks stops short of its colon."""
        colon = re.compile(r"(?:\s|#.*\n)*:").match(self.text, span.end)
        return colon.end() if colon else span.end

    def _line_end(self, place: int) -> int:
        """Past a comment that follows, but not past more code."""
        rest = re.compile(r"[^\S\n]*(?:#.*)?$", re.MULTILINE).match(self.text, place)
        return rest.end() if rest else place

    def _rewrite(self, span: Span, line: str) -> "Markup":
        return self._splice(span.start, span.end, "".join(_comments(span.text)) + line)

    def _remove(self, span: Span) -> "Markup":
        end = self._end_of(span)
        before = self.text[: span.start] + "".join(_comments(self.text[span.start : end]))
        after = self.text[end:].lstrip(" \t")
        if after[:1] in ("\n", "") and before.rstrip(" \t")[-1:] in ("\n", ""):
            before, after = before.rstrip(" \t"), after[1:]
            if before.endswith("\n\n") and after[:1] in ("\n", ""):
                before = before[:-1]
        return Markup(before + after)

    def _splice(self, start: int, end: int, text: str) -> "Markup":
        return Markup(self.text[:start] + text + self.text[end:])


def _line(box: Drawn) -> str:
    at = "at " + ", ".join(f"{corner:.10g}" for corner in box.corners)
    match box.role:
        case "mark":
            words = [box.name, box.kind, at]
        case "zone":
            grid = f"grid {box.grid[0]} by {box.grid[1]}" if box.grid else ""
            words = ["zone", box.name, grid, at, box.follows and f"follows {box.follows}"]
        case _:
            words = [box.role, at]
    return " ".join(filter(None, words))


def _comments(code: str) -> Iterator[str]:
    return (f"{comment}\n" for comment in re.findall(r'"(?:\\"|[^"\n])*"|(#.*)', code) if comment)


def _same(one: str, other: str) -> bool:
    words = Words()
    words.add(one)
    return words.find(other) is not None


def _encloses(outer: Drawn, inner: Drawn) -> bool:
    (left, top, right, bottom), corners = outer.corners, inner.corners
    is_larger = (right - left) * (bottom - top) > (corners[2] - corners[0]) * (corners[3] - corners[1])
    return (
        is_larger
        and left < (corners[0] + corners[2]) / 2 < right
        and top < (corners[1] + corners[3]) / 2 < bottom
    )
