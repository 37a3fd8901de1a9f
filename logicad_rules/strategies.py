"""Hypothesis strategies for scenes, each the text of a facts file.

They are built from the solver and reject no draw. They use synonyms, and values on the rules' limits.
"""

from collections.abc import Callable, Iterable
from functools import partial

from logicad_rules.analysis.sampling import Choose, Sampler
from logicad_rules.engine.rules import Rules
from logicad_rules.errors import MissingExtra

try:
    from hypothesis import strategies as st
except ModuleNotFoundError as error:
    raise MissingExtra("drawing scenes", "testing") from error

__all__ = ["anomalous_scenes", "normal_scenes", "scenes"]


def scenes(rules: Rules) -> st.SearchStrategy[str]:
    """Normal scenes, near misses and wild ones. They shrink to the empty scene."""
    return _drawn(Sampler(rules).any)


def normal_scenes(rules: Rules) -> st.SearchStrategy[str]:
    """Scenes that `rules.check` calls normal."""
    return _drawn(Sampler(rules).normal)


def anomalous_scenes(rules: Rules, *, violating: str | Iterable[str] = ()) -> st.SearchStrategy[str]:
    """Scenes that `rules.check` calls anomalous. They shrink towards a single fault.

    They violate each rule that `violating` names, and others only if those cannot be violated alone.
    """
    names = tuple(dict.fromkeys([violating] if isinstance(violating, str) else violating))
    sampler = Sampler(rules)
    sampler.require_breach(names)
    return _drawn(partial(sampler.anomalous, violating=names))


def _drawn(sample: Callable[[Choose], str]) -> st.SearchStrategy[str]:
    @st.composite
    def scenes(draw: st.DrawFn) -> str:
        return sample(lambda count: draw(st.integers(0, count - 1)) if count > 1 else 0)

    return scenes()
