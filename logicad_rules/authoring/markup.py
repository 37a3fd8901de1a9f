"""Drawn boxes as changes to a rule file's text. All else in it, comments included, stays as it is.

It works on the syntax tree, so boxes can be drawn while a rule still has a mistake.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from logicad_rules import LogicadError
from logicad_rules.analysis.editing.lexicon import NAME, masked
from logicad_rules.language.diagnostics import Source, Span
from logicad_rules.language.includes import portable
from logicad_rules.language.parse import parse
from logicad_rules.language.pins import PIN_DIGITS
from logicad_rules.language.syntax import Phrase
from logicad_rules.language.words import Words, normalise

Corner = Annotated[float, Field(allow_inf_nan=False, gt=-1e6, lt=1e6)]

_NOT_IN_A_NAME = re.compile(r"[^\w\u0300-\u036f\u0900-\u0eff]+")
_EACH_USE = (
    'part {0}: s\nzone {0} at 1 follows {0}\nreference "": x at 1 {0} {0} at 1\nrule r: kind({0}) = {0}'
)
# Where a new declaration goes: after the last of its own kind, or else of a kind before it.
_ORDER = ("product", "include", "sort", "part", "reference", "inspect", "ignore", "zone")


class Drawn(BaseModel):
    """A mark of a part on `photo`, or a zone or a clip, whose `photo` is the first reference."""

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


class ReferenceLine(NamedTuple):
    """What a `reference` says besides its marks: the photo, its pin, and a file of further marks."""

    name: str
    sha256: str | None
    marks_file: str | None


def as_word(words: str) -> str:
    """What a person types, such as `Bracket v2.1`, in letters, digits and `_`."""
    return normalise(_NOT_IN_A_NAME.sub("_", unicodedata.normalize("NFC", words)))


def as_name(words: str) -> str:
    """The same as a name in a rule file. A `_`, which counts for nothing, sets off a digit or keyword."""
    if not (word := as_word(words)):
        return ""
    uses = [each.kind for each in parse(Source(Path(), _EACH_USE.format(word)), [])]
    if uses == ["part", "zone", "reference", "rule"]:
        return word
    return f"{word}_" if NAME.fullmatch(word) else f"_{word}"


def quoted(photo: str) -> str:
    if not photo.isprintable() or "\\" in photo or not unicodedata.is_normalized("NFC", photo):
        raise LogicadError(f"a rule file cannot name `{photo}`: give the photo a plainer name")
    return '"' + photo.replace('"', '\\"') + '"'


class Markup:
    """Each change gives a new one. A box is known by its place in `boxes`.

    `included` are the declarations of the files that the text includes.
    """

    def __init__(self, text: str, included: Sequence[Phrase] = ()) -> None:
        self.text = text
        self.included = included
        self._declarations = parse(Source(Path(), text), [])
        self._placed = list(self._find_boxes())

    @property
    def boxes(self) -> list[Drawn]:
        return [each.box for each in self._placed]

    @property
    def references(self) -> list[ReferenceLine]:
        return [
            ReferenceLine(portable(photo.text), *(each and each.items[0].text for each in (pin, file)))
            for photo, pin, file, *_ in (each.items for each in self._all("reference"))
        ]

    @property
    def good(self) -> list[str]:
        return [portable(photo.items[0].text) for each in self._all("good") for photo in each.items]

    @property
    def rule_count(self) -> int:
        return sum(each.kind == "rule" for each in (*self._declarations, *self.included))

    def index_of(self, box: Drawn) -> int:
        """By where it lies, since the page may name a box before an earlier change has renumbered them."""
        boxes = self.boxes
        found = [i for i, each in enumerate(boxes) if (each.photo, each.corners) == (box.photo, box.corners)]
        if not found:
            raise LogicadError("that box is no longer in the text")
        return max(found, key=lambda i: (boxes[i].role == box.role, same(boxes[i].name, box.name)))

    def name_span(self, index: int, field: Literal["name", "kind"]) -> Span:
        span: Span = self._placed[index].phrase.items[field == "kind"].span
        return span

    def declared(self, kind: str, name: str) -> Phrase | None:
        """In this text, and not in an included one."""
        return next((each for each in self._all(kind) if same(each.items[0].text, name)), None)

    def with_reference(self, photo: str) -> "Markup":
        if any(each.name == photo for each in self.references):
            return self
        return self._declare("reference", f"reference {quoted(photo)}:")

    def with_pin(self, photo: str, sha256: str) -> "Markup":
        name, pin, *_ = self._reference(photo).items
        if pin and len(old := pin.items[0].text.lower()) >= 8 and sha256.startswith(old):
            return self
        return self._splice(name.span.end, (pin or name).span.end, f' sha256 "{sha256[:PIN_DIGITS]}"')

    def without_reference(self, photo: str) -> "Markup":
        markup = self._remove(self._reference(photo).span)
        for mark in (box for box in self.boxes if box.role == "mark" and box.photo == photo):
            markup = markup._forget(mark)
        return markup

    def with_box(self, box: Drawn, index: int | None = None) -> "Markup":
        """Adds the box, or puts it in the place of the one at `index`."""
        old, phrase = (None, None) if index is None else self._placed[index]
        typed = {field: getattr(box, field) for field in ("name", "kind", "follows")}
        box = box.model_copy(
            update={key: as_name(words) for key, words in typed.items() if words != getattr(old, key, "")}
        )
        if box.role in ("mark", "zone") and not box.name:
            raise LogicadError(f"`{typed['name']}` is not a name: use letters or digits")
        if old and (old.role, old.photo) != (box.role, box.photo):
            return self.without_box(index or 0).with_box(box)
        if phrase:
            changed = self._rewrite(phrase.span, _line(box))
        else:
            changed = self._add_mark(box) if box.role == "mark" else self._declare(box.role, _line(box))
        if box.role != "mark":
            return changed
        changed = changed._declare_part(box, is_new=not (old and same(old.name, box.name)))
        return changed._forget(old) if old else changed

    def without_box(self, index: int) -> "Markup":
        box, phrase = self._placed[index]
        markup = self._remove(phrase.span)
        return markup._forget(box) if box.role == "mark" else markup

    def without_part(self, name: str) -> "Markup":
        """Drops its declaration and the sort that only it had. Zones no longer follow it."""
        markup = self
        for index, box in enumerate(self.boxes):
            if box.follows and same(box.follows, name):
                markup = markup.with_box(box.model_copy(update={"follows": ""}), index)
        if not (part := markup.declared("part", name)):
            return markup
        markup = markup._remove(part.span)
        return markup._without_unused_sort(part.items[1].text) if part.items[1] else markup

    def _find_boxes(self) -> Iterator[_Placed]:
        first = next((each.name for each in self.references), None)
        for phrase, at, fields in self._box_phrases():
            corners = [float(each.value) for each in at.items]
            if len(corners) == 4 and max(map(abs, corners)) < 1e6:
                common = {"role": phrase.kind, "corners": corners, "photo": first}
                yield _Placed(Drawn.model_validate(common | fields), phrase)

    def _box_phrases(self) -> Iterator[tuple[Phrase, Phrase, dict[str, object]]]:
        """Each with its `at`, and with the fields of `Drawn` that are particular to its role."""
        bulk = {normalise(part.items[0].text) for part in self._all("part") if part.items[2]}
        for declaration in self._declarations:
            match declaration.kind, declaration.items:
                case "reference", [photo, _, _, *marks]:
                    for mark in filter(None, marks):
                        name, kind, at = mark.items
                        part = {
                            "name": name.text,
                            "kind": kind.text if kind else "",
                            "bulk": normalise(name.text) in bulk,
                        }
                        yield mark, at, {"photo": portable(photo.text), **part}
                case "zone", [name, grid, before, at, after]:
                    follows = (before or after).items[0].text if before or after else ""
                    cells = grid and tuple(int(each.value) for each in grid.items)
                    yield declaration, at, {"name": name.text, "grid": cells, "follows": follows}
                case (("inspect" | "ignore"), [at]):
                    yield declaration, at, {}

    def _all(self, kind: str) -> list[Phrase]:
        return [each for each in self._declarations if each.kind == kind]

    def _reference(self, photo: str | None) -> Phrase:
        for reference in self._all("reference"):
            if portable(reference.items[0].text) == photo:
                return reference
        raise LogicadError(f"`{photo}` is not a reference, or its declaration has a mistake")

    def _add_mark(self, box: Drawn) -> "Markup":
        reference = self._reference(box.photo)
        marks = [each for each in self._placed if (each.box.role, each.box.photo) == ("mark", box.photo)]
        # A later mark lies on top, so a tray that is drawn after its pins still goes before them.
        if inner := next((each for each in marks if _encloses(box, each.box)), None):
            return self._splice(inner.phrase.span.start, inner.phrase.span.start, f"{_line(box)}\n    ")
        end = self._end_of(reference.span)
        colon = "" if end > reference.span.end or any(reference.items[3:]) else ":"
        line_end = self._line_end(end)
        return self._splice(end, line_end, f"{colon}{self.text[end:line_end]}\n    {_line(box)}")

    def _declare_part(self, box: Drawn, *, is_new: bool) -> "Markup":
        """A mark that is new to its part may add `bulk`. Only changing one that it has takes that away."""
        part = self.declared("part", box.name)
        if any(each.kind == "part" and same(each.items[0].text, box.name) for each in self.included):
            return self
        new_sort = f"{box.name.rstrip('_')}_kind" if box.kind else None
        sort = part.items[1].text if part and part.items[1] else new_sort
        name = part.items[0].text if part else box.name
        bulk = box.bulk or bool(is_new and part and part.items[2])
        line = f"part {name}" + (f": {sort}" if sort else "") + " bulk" * bulk
        markup = self._rewrite(part.span, line) if part else self._declare("part", line)
        if not (sort and box.kind):
            return markup
        if declared := markup.declared("sort", sort):
            kinds = declared.items[1].items
            if any(same(kind.text, box.kind) for kind in kinds):
                return markup
            return markup._splice(kinds[-1].span.end, kinds[-1].span.end, f", {box.kind}")
        return markup if part and part.items[1] else markup._declare("sort", f"sort {sort}: {box.kind}")

    def _forget(self, mark: Drawn) -> "Markup":
        """Drops the part or the kind of a mark that is gone, if nothing else mentions it."""
        part = self.declared("part", mark.name)
        if not part or any(each.marks_file for each in self.references):
            return self
        if not self._mentions(mark.name, part):
            return self.without_part(mark.name)
        sort = part.items[1] and self.declared("sort", part.items[1].text)
        if not (sort and mark.kind) or self._mentions(mark.kind, sort):
            return self
        # A predicate may need a constant that no rule mentions.
        if self._mentions(sort.items[0].text, sort, *self._all("part")):
            return self
        if others := [each.text for each in sort.items[1].items if not same(each.text, mark.kind)]:
            return self._rewrite(sort.items[1].span, ", ".join(others))
        markup = self._splice(part.items[0].span.end, part.items[1].span.end, "")
        return markup._without_unused_sort(sort.items[0].text)

    def _without_unused_sort(self, name: str) -> "Markup":
        sort = self.declared("sort", name)
        return self._remove(sort.span) if sort and not self._mentions(name, sort) else self

    def _mentions(self, name: str, *but: Phrase) -> bool:
        rest = (each for each in (*self._declarations, *self.included) if each.kind != "product")
        return _mentions("\n".join(each.span.text for each in rest if each not in but), name)

    def _declare(self, kind: str, line: str) -> "Markup":
        for earlier in reversed(_ORDER[: _ORDER.index(kind) + 1]):
            if found := self._all(earlier):
                end = self._line_end(self._end_of(found[-1].span))
                return self._splice(end, end, "\n" * (1 if earlier == kind != "reference" else 2) + line)
        return Markup(f"{self.text.rstrip()}\n\n{line}\n".lstrip(), self.included)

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
        return Markup(before + after, self.included)

    def _splice(self, start: int, end: int, text: str) -> "Markup":
        return Markup(self.text[:start] + text + self.text[end:], self.included)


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


def same(one: str, other: str) -> bool:
    return _mentions(other, one)


def _mentions(code: str, name: str) -> bool:
    """Outside comments and strings, in any spelling."""
    words = Words()
    words.add(name)
    return any(map(words.find, set(NAME.findall(masked(code)))))


def _encloses(outer: Drawn, inner: Drawn) -> bool:
    (left, top, right, bottom), corners = outer.corners, inner.corners
    is_larger = (right - left) * (bottom - top) > (corners[2] - corners[0]) * (corners[3] - corners[1])
    return (
        is_larger
        and left < (corners[0] + corners[2]) / 2 < right
        and top < (corners[1] + corners[3]) / 2 < bottom
    )
