"""A source of facts, and what it hands to the engine."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Observation:
    """`facts` is text in the syntax of a facts file. `details` are further JSON fields for the result."""

    facts: str
    details: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Context:
    """What is known of a product by the time that a source is asked."""

    # Those of the earlier sources, in order. Measured parts come first.
    observations: tuple[Observation, ...] = ()
    # Their facts, with those that the caller supplied.
    facts: str = ""
    # What the caller's own detector found, as the caller gave it.
    detections: object = None


class FactSource(Protocol):
    """Several threads may call `observe` at once.

    A source may also have a `fingerprint`: a string that changes with its model, its settings or anything
    else that shapes its facts. It goes into each result's `setup_sha256`.
    """

    @property
    def predicates(self) -> Collection[str]:
        """The names of those that it supplies. No other source is asked about them."""

    def observe(self, photo: "Image", context: Context) -> Observation:
        """The facts of an upright RGB photo. A failure raises; a doubt is a fact with `or`, or no fact."""
