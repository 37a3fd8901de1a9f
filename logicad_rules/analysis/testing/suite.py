"""The tests that a rule file holds."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from logicad_rules.analysis.testing.examples import PhotoCheck, run_example
from logicad_rules.analysis.testing.outcome import Outcome
from logicad_rules.analysis.testing.properties import prove
from logicad_rules.engine.rules import Rules
from logicad_rules.language.diagnostics import Span


class Test(NamedTuple):
    name: str
    span: Span
    run: Callable[[], Outcome]


def suite(
    rules: Rules, seconds: float, check_photo: PhotoCheck | None = None, references: Path | None = None
) -> list[Test]:
    """The examples, then the properties. Each has the solver for `seconds`."""
    rules.require_rules()
    examples = [
        Test(
            f"example {each.name}",
            each.span,
            partial(run_example, rules, each, seconds, check_photo, references),
        )
        for each in rules.file.examples
    ]
    properties = [
        Test(f"property {each.name}", each.span, partial(prove, rules.theory, each.name, seconds))
        for each in rules.file.properties
    ]
    return examples + properties
