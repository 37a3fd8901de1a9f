"""Measures, the built-in predicates of a file that has parts.

A measure is a function under `@measure(...)`. Each module of `logicad_perception.measures.builtin` is a
plug-in that declares some. The engine reads only the declarations, so those modules import NumPy and OpenCV
inside their functions, if at all.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from importlib import import_module
from typing import NamedTuple, TypeVar

from logicad_rules.language.declarations import NUMBER, REAL, SIZE, Sort
from logicad_rules.language.numbers import Bound

FOREIGN = "foreign"
# How far the unmarked scenery has moved since the first reference.
SHIFTS = ("shift_x", "shift_y")

Value = bool | int | float | str
Compute = TypeVar("Compute", bound=Callable[..., Value | None])


class Defined(Enum):
    """What must hold of each part among a measure's arguments."""

    ALWAYS = auto()
    IF_PRESENT = auto()
    IF_SINGLE = auto()
    IF_SEVERAL = auto()
    IF_UNMIXED = auto()


class Unit(Enum):
    NONE = ""
    LENGTH = "px"
    AREA = "px²"
    DEGREES = "°"
    PERCENT = "%"

    @property
    def dimension(self) -> int:
        """The power of `scale` in it."""
        return {Unit.LENGTH: 1, Unit.AREA: 2}.get(self, 0)

    def symbol(self, millimetres: bool) -> str:
        return self.value.replace("px", "mm") if millimetres else self.value


class Words(NamedTuple):
    """What a measure is called, and what is wrong when it is under or over its limit.

    `{0}` and `{1}` stand for its arguments, as in "the juice", and `{by}` for an amount, as in "12 mm ".
    """

    noun: str
    too_low: str = ""
    too_high: str = ""

    @classmethod
    def of(cls, noun: str, low: str, high: str, subject: str = "{0}") -> "Words":
        return cls(noun, f"{subject} is {{by}}too {low}", f"{subject} is {{by}}too {high}")


@dataclass(frozen=True)
class Measure:
    compute: Callable[..., Value | None]
    # Each is "part", "zone" or "part or zone".
    arguments: tuple[str, ...]
    # None stands for the part's own sort of kinds.
    value: Sort | None
    defined: Defined
    unit: Unit
    words: Words
    # The values that a photo can give, where the sort does not say.
    scale: tuple[Bound, Bound] | None
    # Whether None means that the part has no such thing, as grey has no hue, and not that it cannot be told.
    may_lack: bool
    # Whether it has a value only in a file that names `good` photos.
    needs_good: bool
    # And `bad` ones.
    needs_bad: bool

    @property
    def needs_instances(self) -> bool:
        """Whether it tells instances apart, which a bulk part does not have."""
        return self.defined is Defined.IF_SINGLE or self.value is NUMBER


MEASURES: dict[str, Measure] = {}
# What `where` can ask of one instance: the measures of a single part that give a real number.
INSTANCE_MEASURES: list[str] = []


def measure(
    *arguments: str,
    words: Words,
    value: Sort | None = REAL,
    defined: Defined = Defined.IF_PRESENT,
    unit: Unit = Unit.NONE,
    scale: tuple[Bound, Bound] | None = None,
    may_lack: bool = False,
    needs_good: bool = False,
    needs_bad: bool = False,
) -> Callable[[Compute], Compute]:
    """Declares the measure that has the function's name.

    The function is called only where the measure is `defined`. It gets the `Reading`, and for each argument
    a `PlacedZone` or the part's detections; with `IF_SINGLE`, its one detection. It gives lengths and areas
    in the first reference's pixels, and None to leave the value open.
    """

    def declare(compute: Compute) -> Compute:
        MEASURES[compute.__name__] = Measure(
            compute, arguments, value, defined, unit, words, scale, may_lack, needs_good, needs_bad
        )
        if arguments in (("part",), ("part or zone",)) and value in (REAL, SIZE):
            INSTANCE_MEASURES.append(compute.__name__)
        return compute

    return declare


def load_measures(package: str) -> None:
    for module in pkgutil.iter_modules(import_module(package).__path__):
        import_module(f"{package}.{module.name}")


load_measures("logicad_perception.measures.builtin")
