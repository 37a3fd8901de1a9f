"""What a line of a scene says: a list of readings, each a tuple of the literals that hold in it."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import inf

from tests.agreement.syntax import IRREL, NUMBER, REAL, Claim, Connective, Entry, Not, Sort


class Unreadable(Exception):
    pass


@dataclass(frozen=True)
class Literal:
    """The entry lies in `low .. high`, or outside if `denied`. A constant or a truth is both ends.

    Only a count has `words`.
    """

    entry: Entry
    words: tuple
    low: object
    high: object
    denied: bool


def pieces(file, fact, denied=False):
    """The readings of each piece of a fact, split at `and`."""
    match fact:
        case Not(operand):
            return pieces(file, operand, not denied)
        case Connective(operator, left, right):
            sides = pieces(file, left, denied), pieces(file, right, denied)
            if (operator == "and") != denied:
                return sides[0] + sides[1]
            return [together(sides[0]) + together(sides[1])]
        case Claim():
            return [[(literal,) for literal in _meanings(file, fact, denied)]]
    raise Unreadable


def together(pieces):
    return [sum(choice, ()) for choice in product(*pieces)]


def literals(pieces):
    return [literal for piece in pieces for reading in piece for literal in reading]


def mentioned(pieces):
    return {literal.entry for literal in literals(pieces)}


def _meanings(file, claim, denied):
    """One for each thing that the claim's words can mean."""
    predicate = file.predicates.get(claim.predicate)
    if predicate is None or len(claim.words) != len(predicate.places):
        raise Unreadable
    arguments = [file.meanings(word, sort) for word, sort in zip(claim.words, predicate.places, strict=True)]
    if predicate.closed is not None:
        arguments = [meanings or [word] for meanings, word in zip(arguments, claim.words, strict=True)]
    words = claim.words if predicate.value == NUMBER and not denied else ()
    meant = [
        Literal(Entry(predicate.name, row), words, low, high, denied)
        for row in product(*arguments)
        for low, high in _ends(file, predicate.value, claim.value)
    ]
    if not meant:
        raise Unreadable
    return meant


def _ends(file, sort, value):
    match value:
        case None if sort is None:
            return [(True, True)]
        case str() if isinstance(sort, Sort):
            return [(constant, constant) for constant in file.meanings(value, sort)]
        case str() if value == IRREL and sort == NUMBER:
            return [(1, inf)]
        case Fraction() if sort == REAL or (sort == NUMBER and value >= 0 and value.denominator == 1):
            return [(value, value)]
        case tuple() if sort in (NUMBER, REAL):
            return [value]
    return []
