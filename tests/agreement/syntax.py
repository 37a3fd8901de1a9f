"""The evaluator's own syntax tree. It shares nothing with the engine: the two meet only in text."""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from typing import NamedTuple

NUMBER, REAL = "number", "real"
IRREL = "irrel"


class Entry(NamedTuple):
    predicate: str
    arguments: tuple = ()


@dataclass(frozen=True)
class Sort:
    """Without a name it is written as a set, `{a, b}`."""

    name: str | None
    members: tuple


@dataclass(frozen=True)
class Predicate:
    """`value` is a sort, NUMBER or REAL, and None for a relation. A measure is one that no file declares."""

    name: str
    places: tuple = ()
    value: object = None
    default: object = None
    closed: tuple | None = None
    measure: bool = False

    @property
    def entries(self):
        return [Entry(self.name, row) for row in product(*(place.members for place in self.places))]


@dataclass(frozen=True)
class Parts:
    names: tuple = ()
    kinds: Sort | None = None
    bulk: bool = False
    grid: Sort | None = None
    follows: str | None = None
    allow_foreign: bool = False


@dataclass(frozen=True, eq=False)
class RuleFile:
    """`compared` are the two entries, if any, whose difference a rule may bound."""

    sorts: tuple
    synonyms: dict
    predicates: dict
    parts: Parts = Parts()
    compared: tuple = ()
    rules: dict = field(default_factory=dict)

    @property
    def entries(self):
        return [entry for predicate in self.predicates.values() for entry in predicate.entries]

    def meanings(self, word, sort):
        return [member for member in sort.members if member == word or member in self.synonyms.get(word, ())]


# A term is a Fraction, a str (a constant, a synonym or a variable), or one of the next four.


@dataclass(frozen=True)
class Apply:
    """`p(x)`: the value of a functional predicate, or the truth of a relation."""

    predicate: str
    arguments: tuple = ()


@dataclass(frozen=True)
class Unary:
    operator: str
    operand: object


@dataclass(frozen=True)
class Arithmetic:
    operator: str
    left: object
    right: object


@dataclass(frozen=True)
class Sum:
    variable: str
    sort: Sort
    term: object


# A formula is a bool, an Apply, or one of the next six.


@dataclass(frozen=True)
class HasValue:
    """`p(x, value)`, where the value may be IRREL."""

    entry: Apply
    value: object


@dataclass(frozen=True)
class Compare:
    operator: str
    left: object
    right: object


@dataclass(frozen=True)
class Within:
    term: object
    low: Fraction
    high: Fraction


@dataclass(frozen=True)
class Not:
    operand: object


@dataclass(frozen=True)
class Connective:
    operator: str
    left: object
    right: object


@dataclass(frozen=True)
class Quantified:
    quantifier: str
    count: int | None
    variable: str
    sort: Sort
    body: object


# A line of a scene is a Claim, claims under Not and Connective, NOTHING, or any other str, which is garbled.

NOTHING = "nothing"


@dataclass(frozen=True)
class Claim:
    """`value` is None for a relation, or a Fraction, a word, IRREL or a `(low, high)` pair."""

    predicate: str
    words: tuple = ()
    value: object = None
    spelling: str = field(default="plain", compare=False)
