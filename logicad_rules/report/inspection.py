"""A result together with what it is a result of."""

from collections.abc import Mapping
from typing import NamedTuple

from logicad_rules.engine.result import Result


class Inspection(NamedTuple):
    input: str
    result: Result
    rules_sha256: str
    seconds: float
    # What perception adds, as JSON values.
    details: Mapping[str, object]
    # A JPEG of the photo with its parts drawn, and Prover9's output, where they were asked for.
    overlay: bytes | None = None
    proof: str | None = None
