"""Every way of giving each entry a value. A set of worlds is an int, with one bit for each world.

Numbers have no end, yet a short list stands for them all, because generated files keep to these shapes:

- Counts are compared, alone or in sums and products, with constants up to TOP: all counts above it are alike.
- A real is compared with the MARKS: all reals between two marks, or beyond the last, are alike.
- The difference of the two `compared` entries is set against -1, 0 or 1 steps. Their lists reach further, and
  for reals hold two values in each gap, so that either can be the larger.
- Any other arithmetic stands behind a guard that holds its operands to listed values.
"""

from fractions import Fraction
from functools import reduce
from math import prod
from operator import and_

from tests.agreement.syntax import NUMBER, REAL

TOP = 3
# A tenth is not a binary fraction, so arithmetic in floats would show.
STEP = Fraction(1, 10)
MARKS = [STEP * n for n in range(-1, 3)]
NEVER_NEGATIVE = ("area", "gap")


def values_of(file, entry):
    predicate = file.predicates[entry.predicate]
    compared = entry in file.compared
    if predicate.value == NUMBER:
        return [Fraction(n) for n in range(TOP + (4 if compared else 2))]
    if predicate.value == REAL:
        steps = (
            [Fraction(n, 3) for n in range(-8, 12)] if compared else [Fraction(n, 2) for n in range(-3, 6)]
        )
        return [STEP * n for n in steps if n >= 0 or predicate.name not in NEVER_NEGATIVE]
    return [False, True] if predicate.value is None else list(predicate.value.members)


class Worlds:
    def __init__(self, values):
        self.values = values
        size = prod(map(len, values.values()))
        self.all = (1 << size) - 1
        # World number w gives an entry the value at the index w // stride % len(values).
        self._strides = {}
        self.where = {}
        stride = 1
        for entry, choices in values.items():
            first, period = (1 << stride) - 1, stride * len(choices)
            while period < size:
                first |= first << period
                period *= 2
            first &= self.all
            self.where[entry] = {value: first << stride * index for index, value in enumerate(choices)}
            self._strides[entry] = stride
            stride *= len(choices)

    def having(self, entry, test):
        return union(worlds for value, worlds in self.where[entry].items() if test(value))

    def only(self, world):
        return reduce(and_, (self.where[entry][value] for entry, value in world.items()), self.all)

    def freed(self, worlds, entry):
        """The worlds that differ from one of these in this entry at most."""
        shifts = [self._strides[entry] * index for index in range(len(self.values[entry]))]
        slices = zip(self.where[entry].values(), shifts, strict=True)
        lowest = union((worlds & having) >> shift for having, shift in slices)
        return union(lowest << shift for shift in shifts)

    def distance(self, start, goal, held=()):
        """The fewest entries to change in a world of `start` so as to reach one of `goal`."""
        for changes in range(len(self.values) + 1):
            if start & goal:
                return changes
            start = union(self.freed(start, entry) for entry in self.values if entry not in held)
        return None

    def pick(self, worlds, choose):
        """One of these worlds, as a value for each entry."""
        world = {}
        for entry, where in self.where.items():
            world[entry] = choose([value for value, having in where.items() if worlds & having])
            worlds &= where[world[entry]]
        return world


def union(sets):
    result = 0
    for worlds in sets:
        result |= worlds
    return result
