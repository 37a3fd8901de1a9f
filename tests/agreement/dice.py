"""Choices drawn from Hypothesis, in a form that keeps the generators short."""

from functools import cache

from hypothesis import strategies as st


@cache
def _indices(size):
    return st.sampled_from(range(size))


class Dice:
    def __init__(self, draw):
        self._draw = draw

    def pick(self, choices):
        choices = list(choices)
        return choices[self._draw(_indices(len(choices)))]

    def one_in(self, times):
        return self.pick(range(times)) == times - 1

    def some(self, choices, count):
        """That many of the choices, or all if there are fewer, in any order."""
        rest = list(choices)
        return tuple(rest.pop(self.pick(range(len(rest)))) for _ in range(min(count, len(rest))))
