"""What perception hands to the engine."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Observation:
    """`facts` is text in the syntax of a facts file. `details` are further JSON fields for the result."""

    facts: str
    details: Mapping[str, object] = field(default_factory=dict)
