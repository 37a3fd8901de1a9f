"""What a rule file declares, once its names are checked. Every name here has its declared spelling."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from logicad_rules.language.diagnostics import Span
from logicad_rules.language.numbers import INFINITY, Bound, Number
from logicad_rules.language.syntax import Expression
from logicad_rules.language.text import under


@dataclass(frozen=True, eq=False)
class Sort:
    """The numbers from `low` to `high`. In a sort of constants, each stands for the one at that index."""

    name: str
    low: Bound
    high: Bound
    whole: bool = True
    constants: tuple[str, ...] = ()
    span: Span | None = field(default=None, repr=False)
    # Whether it holds the parts, and so their instances too.
    has_instances: bool = False

    @classmethod
    def of(cls, name: str, constants: tuple[str, ...], span: Span | None = None) -> "Sort":
        return cls(name, 0, len(constants) - 1, constants=constants, span=span)

    @cached_property
    def index(self) -> Mapping[str, int]:
        return {constant: index for index, constant in enumerate(self.constants)}

    def admits(self, value: Number) -> bool:
        return self.low <= value <= self.high and (isinstance(value, int) or not self.whole)


NUMBER = Sort("number", 0, INFINITY)
REAL = Sort("real", -INFINITY, INFINITY, whole=False)
SIZE = Sort("size", 0, INFINITY, whole=False)
# Each string is a number: see `strings.encode`.
TEXT = Sort("text", 0, INFINITY)
# The value of a plain relation: 0 for false and 1 for true.
TRUTH = Sort("truth", 0, 1)


@dataclass(frozen=True, eq=False)
class Predicate:
    """`arguments` leaves out a functional predicate's last argument, which is its `value`."""

    name: str
    arguments: tuple[Sort, ...]
    value: Sort
    default: Number | None = None
    closed: frozenset[str] | None = None
    text: str = ""
    span: Span | None = field(default=None, repr=False)
    # The caller supplies its facts, and no language model is asked.
    external: bool = False

    @property
    def functional(self) -> bool:
        return self.value is not TRUTH


class Instance(NamedTuple):
    """`pin_2`. It is there if `count(pin) >= 2`."""

    part: str
    number: int

    def __str__(self) -> str:
        return f"{self.part}_{self.number}"


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Limit(NamedTuple):
    """`where length in 380 .. 440`: a measure of one instance, and its range with the ends included."""

    measure: str
    low: float
    high: float


@dataclass(frozen=True)
class Selection:
    """The instances of the part `of` that lie in `zone`, are of `kind` and keep all `limits`."""

    of: str
    zone: str | None = None
    kind: str | None = None
    limits: tuple[Limit, ...] = ()


@dataclass(frozen=True)
class Part:
    """A part that references mark or, with a `selection`, some instances of an earlier part."""

    name: str
    kinds: Sort | None = None
    bulk: bool = False
    selection: Selection | None = None
    span: Span | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Zone:
    """A box on the first reference. A grid is one zone, and each of its cells is another."""

    name: str
    box: Box
    follows: str | None
    span: Span = field(repr=False)
    grid: tuple[int, int] | None = None
    cell_of: str | None = None


@dataclass(frozen=True)
class Mark:
    part: str
    kind: str | None
    box: Box
    span: Span = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class ListedPhoto:
    """A good or a bad photo, or a folder of them. `sha256` is the start of its hash, in lower case."""

    photo: str
    sha256: str | None = None
    span: Span = field(repr=False)

    def path(self, references: Path | None = None) -> Path:
        """Where the photo is: under `references`, or else beside the file that names it."""
        return under(references or self.span.source.path.parent, self.photo)


@dataclass(frozen=True, kw_only=True)
class Reference(ListedPhoto):
    """A good photo with its parts marked. `marks_file` is a file that holds the boxes."""

    marks: tuple[Mark, ...]
    marks_file: str | None

    def marks_places(self, references: Path | None = None) -> list[Path]:
        """Where its file of marks is looked for: under `references`, and then beside the rule file."""
        folders = filter(None, (references, self.span.source.path.parent))
        return [under(folder, self.marks_file) for folder in folders] if self.marks_file else []


def class_list_places(labels: Path) -> list[Path]:
    """Where YOLO's exports list the classes of these labels: beside them, or up to three folders above."""
    names = ("classes.txt", "obj.names", "data.yaml", "dataset.yaml")
    return [folder / name for folder in labels.resolve().parents[:4] for name in names]


@dataclass(frozen=True)
class Rule:
    """A rule or a property. Its `span` is its name. A rule that `closed` implies has no formula."""

    name: str
    text: str
    formula: Expression | None = field(repr=False)
    span: Span = field(repr=False)


@dataclass(frozen=True)
class Example:
    """Facts or a photo, with the verdict and exactly the violated rules that it must get."""

    name: str
    text: str
    verdict: str
    violates: tuple[str, ...]
    facts: str | None
    photo: str | None
    span: Span = field(repr=False)
    body: Span = field(repr=False)

    def path(self, references: Path | None = None) -> Path | None:
        """Where its photo is, as for a reference."""
        return None if self.photo is None else under(references or self.span.source.path.parent, self.photo)
