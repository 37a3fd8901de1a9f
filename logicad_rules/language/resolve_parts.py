"""Checks on the declarations of what is measured: parts, zones and references."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import product

from logicad_rules import limits
from logicad_rules.language.declarations import (
    Box,
    Limit,
    ListedPhoto,
    Mark,
    Part,
    Predicate,
    Reference,
    Selection,
    Sort,
    Zone,
)
from logicad_rules.language.diagnostics import Span, listing
from logicad_rules.language.includes import portable
from logicad_rules.language.measures import FOREIGN, INSTANCE_MEASURES, MEASURES
from logicad_rules.language.resolve_vocabulary import new_sort_name
from logicad_rules.language.scope import Mistake, Scope, declared_twice
from logicad_rules.language.syntax import Name, Numeral, Phrase
from logicad_rules.language.vocabulary import NUMBERED
from logicad_rules.language.words import Words, normalise

# Stands in for the value of `kind`, whose sort is that of the part at hand.
KIND = Sort("kind", 0, 0)
# These say whether the other measures are defined, so no predicate can take their place.
_ESSENTIAL = ("count", "area", "mixed")


class Layout:
    """Collects the declarations, each after those that it may refer to."""

    def __init__(self, scope: Scope) -> None:
        self.parts: dict[str, Part] = {}
        self.zones: dict[str, Zone] = {}
        self.references: list[Reference] = []
        self.photos: dict[str, list[ListedPhoto]] = {"good": [], "bad": []}
        self.millimetres_per_pixel: float | None = None
        self.bits: int | None = None
        self.clips: dict[str, list[Box]] = {"inspect": [], "ignore": []}
        self.allow_foreign = False
        self._scope = scope
        self._names: dict[str, Span] = {}
        self._cell_count = 0
        self._followed: list[tuple[list[str], Name]] = []

    def declare_zone(self, declaration: Phrase) -> None:
        name, grid, follows_before, at, follows_after = declaration.items
        zone = Zone(self._declare(name), _box(at), None, name.span)
        cells = []
        if grid:
            zone = replace(zone, grid=_grid(grid))
            cells = self._cells(zone)
            cell_names = tuple(cell.name for cell in cells)
            self._scope.vocabulary.add_sort(Sort.of(new_sort_name(self._scope, name), cell_names, name.span))
        self.zones.update((each.name, each) for each in (zone, *cells))
        if follows := follows_before or follows_after:
            self._followed.append(([each.name for each in (zone, *cells)], follows.items[0]))

    def _cells(self, zone: Zone) -> list[Zone]:
        rows, columns = zone.grid or (0, 0)
        if self._cell_count + rows * columns > limits.GRID_CELLS:
            raise Mistake(f"the grids have over {limits.GRID_CELLS:,} cells", zone.span, "use fewer cells")
        self._cell_count += rows * columns
        left, top, right, bottom = zone.box
        xs = [left + (right - left) * column / columns for column in range(columns + 1)]
        ys = [top + (bottom - top) * row / rows for row in range(rows + 1)]
        return [
            Zone(
                self._declare(Name(f"{zone.name}_{row + 1}_{column + 1}", zone.span)),
                Box(xs[column], ys[row], xs[column + 1], ys[row + 1]),
                None,
                zone.span,
                cell_of=zone.name,
            )
            for row, column in product(range(rows), range(columns))
        ]

    def declare_part(self, declaration: Phrase) -> None:
        name, kinds, bulk = declaration.items
        sort = self._scope.sort(kinds) if kinds else None
        part = Part(self._declare(name), sort, bool(bulk), span=name.span)
        self.parts[part.name] = part

    def declare_selection(self, declaration: Phrase) -> None:
        name, of, *clauses = declaration.items
        whole = self._part(of)
        if whole.bulk:
            raise Mistake(
                f"the bulk part `{whole.name}` has no instances to select", of.span, "use `area_in`"
            )
        selection = Selection(whole.name)
        for condition in (each for c in clauses for each in (c.items if c.kind == "where" else [c])):
            selection = self._narrow(selection, condition, whole)
        part = Part(self._declare(name), whole.kinds, selection=selection, span=name.span)
        self.parts[part.name] = part

    def _narrow(self, selection: Selection, condition: Phrase, whole: Part) -> Selection:
        match condition.kind, condition.items:
            case "in_zone", [zone] if selection.zone is None:
                return replace(selection, zone=self._scope.one_of("zone", zone, self.zones))
            case "of_kind", [Name(word), kind] if normalise(word) == "kind" and selection.kind is None:
                return replace(selection, kind=self._kind(whole, kind))
            case "limit", [Name(word) as measure, Numeral(low), Numeral(high)]:
                if normalise(word) not in INSTANCE_MEASURES:
                    hint = f"expected one of {listing(INSTANCE_MEASURES, 30)}"
                    raise self._scope.unknown("measure of an instance", measure, INSTANCE_MEASURES, hint)
                if low > high:
                    raise Mistake("this range is empty", condition.span, "write the lower end first")
                limit = Limit(normalise(word), float(low), float(high))
                return replace(selection, limits=(*selection.limits, limit))
        hint = "a selection takes one `in ZONE`, one `kind = KIND`, and ranges such as `length in 380 .. 440`"
        raise Mistake("cannot select by this", condition.span, hint)

    def finish(self, predicates: Iterable[str]) -> None:
        """With all parts and zones known, tie zones to the parts they follow and declare the measures.

        A predicate of the file hides the measure of its name, so that a new measure breaks no file.
        """
        for names, followed in self._followed:
            with self._scope.reporting():
                part = self._part(followed)
                if part.bulk:
                    hint = "follow a part of which there is exactly one"
                    raise Mistake(f"a zone cannot follow the bulk part `{part.name}`", followed.span, hint)
                if self._depends_on(part, names):
                    hint = "follow a part that is not selected by this zone"
                    raise Mistake(f"`{part.name}` is itself found through this zone", followed.span, hint)
                self.zones.update({name: replace(self.zones[name], follows=part.name) for name in names})
        if not self.parts and not self.photos["good"]:
            return
        parts = (*self.parts, self._scope.vocabulary.add_constant(FOREIGN))
        members = {"part": parts, "zone": (*self.zones,), "part or zone": (*parts, *self.zones)}
        sorts = {
            name: replace(Sort.of(name, constants), has_instances=name != "zone")
            for name, constants in members.items()
        }
        # A file with parts called `pin` and `pin_1` means its own `pin_1`.
        stems = {match[1] for name in self._names if (match := NUMBERED.fullmatch(normalise(name)))}
        bulk = {name for name, part in self.parts.items() if part.bulk}
        self._scope.vocabulary.numbered = {name for name in parts if normalise(name) not in stems} - bulk
        taken = Words()
        for name in predicates:
            taken.add(name)
        for name, measure in MEASURES.items():
            if taken.find(name) and name not in _ESSENTIAL:
                continue
            predicate = Predicate(
                name, tuple(sorts[each] for each in measure.arguments), measure.value or KIND
            )
            self._scope.vocabulary.add_predicate(predicate, measured=True)

    def _depends_on(self, part: Part, zones: list[str]) -> bool:
        pending, seen = [part.name], set()
        while pending:
            selection = self.parts[name := pending.pop()].selection
            if selection and name not in seen:
                seen.add(name)
                if selection.zone in zones:
                    return True
                followed = selection.zone and self.zones[selection.zone].follows
                pending += [selection.of, followed] if followed else [selection.of]
        return False

    def declare_reference(self, declaration: Phrase) -> None:
        photo, pin, marks_file, *phrases = declaration.items
        marks = []
        for phrase in filter(None, phrases):
            with self._scope.reporting():
                marks.append(self._mark(phrase))
        file = marks_file and portable(marks_file.items[0].text)
        self.references.append(
            Reference(
                photo=portable(photo.text),
                sha256=_pin(pin),
                marks=tuple(marks),
                marks_file=file,
                span=photo.span,
            )
        )

    def declare_photos(self, declaration: Phrase) -> None:
        for photo, pin in (phrase.items for phrase in declaration.items):
            with self._scope.reporting():
                listed = ListedPhoto(photo=portable(photo.text), sha256=_pin(pin), span=photo.span)
                self.photos[declaration.kind].append(listed)

    def _mark(self, phrase: Phrase) -> Mark:
        name, kind, at = phrase.items
        part = self._part(name)
        if part.selection:
            hint = f"mark `{part.selection.of}` instead"
            raise Mistake(f"`{part.name}` is a selection, which is not marked", name.span, hint)
        if part.kinds and not kind:
            hint = f"add one of {listing(part.kinds.constants)} before `at`"
            raise Mistake(f"this `{part.name}` needs its kind", name.span, hint)
        return Mark(part.name, kind and self._kind(part, kind), _box(at), phrase.span)

    def declare_scale(self, declaration: Phrase) -> None:
        pixels, millimetres = (numeral.value for numeral in declaration.items)
        if not pixels or not millimetres:
            raise Mistake(
                "a scale cannot have a zero in it", declaration.span, "write `scale 415 px = 50 mm`"
            )
        self.millimetres_per_pixel = float(millimetres / pixels)

    def declare_bits(self, declaration: Phrase) -> None:
        (bits,) = declaration.items
        if bits.value not in range(8, 17):
            raise Mistake("a camera fills 8 to 16 bits", bits.span, "write a whole number, as in `bits 12`")
        self.bits = bits.value

    def declare_clip(self, declaration: Phrase) -> None:
        self.clips[declaration.kind].append(_box(declaration.items[0]))

    def declare_allowance(self, declaration: Phrase) -> None:
        (name,) = declaration.items
        if normalise(name.text) != FOREIGN:
            raise Mistake(f"cannot allow `{name.text}`", name.span, "only `allow foreign` has a meaning")
        self.allow_foreign = True

    def _declare(self, name: Name) -> str:
        if normalise(name.text) in (FOREIGN, f"{FOREIGN}s"):
            raise declared_twice(name, None)
        return self._scope.declare(name, self._names)

    def _part(self, name: Name) -> Part:
        return self.parts[self._scope.one_of("part", name, self.parts)]

    def _kind(self, part: Part, kind: Name) -> str:
        if part.kinds is None:
            raise no_kinds(part.name, kind.span)
        return self._scope.constant(kind, part.kinds)


def no_kinds(part: str, span: Span) -> Mistake:
    return Mistake(f"`{part}` has no kinds", span, f"give it a sort of kinds: `part {part}: SORT`")


def _pin(pin: Phrase | None) -> str | None:
    if pin is None:
        return None
    digits: str = pin.items[0].text
    if not re.fullmatch("[0-9a-fA-F]{8,64}", digits):
        hint = "give the first 8 to 64 hex digits of the photo's SHA-256"
        raise Mistake(f"`{digits}` is not the start of a hash", pin.items[0].span, hint)
    return digits.lower()


def _box(at: Phrase) -> Box:
    hint = "write `at left, top, right, bottom`, in pixels, with a point in any decimal"
    if len(at.items) != 4:
        raise Mistake(f"a box has 4 numbers, not {len(at.items)}", at.span, hint)
    box = Box(*(float(numeral.value) for numeral in at.items))
    if box.left >= box.right or box.top >= box.bottom:
        raise Mistake("this box is empty", at.span, f"{hint}; the last two are not a width and a height")
    return box


def _grid(grid: Phrase) -> tuple[int, int]:
    rows, columns = (numeral.value for numeral in grid.items)
    if not (isinstance(rows, int) and isinstance(columns, int) and rows and columns):
        raise Mistake("rows and columns are whole numbers from 1", grid.span, "write `grid 3 by 5`")
    return rows, columns
