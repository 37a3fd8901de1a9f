"""The tests that a rule file holds: its examples and its properties."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from logicad_rules.analysis.bounds import exceeded, up_to, written_out
from logicad_rules.analysis.plausible import physical_constraints
from logicad_rules.analysis.space import Space
from logicad_rules.analysis.testing.examples import PhotoCheck, run_example
from logicad_rules.analysis.testing.outcome import Outcome, Status
from logicad_rules.engine.rules import Rules
from logicad_rules.errors import LogicadError
from logicad_rules.language.diagnostics import Span
from logicad_rules.provers.z3.nearest import holds
from logicad_rules.theory.formulas import all_of
from logicad_rules.theory.theory import Theory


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


def prove(theory: Theory, name: str, seconds: float) -> Outcome:
    """Whether a property is true, and not undefined, in every scene that passes."""
    deadline = time.monotonic() + seconds
    try:
        (theory,) = written_out(theory, deadline=deadline)
        claimed = theory.properties[name]
        space = Space(theory, (entry for clause in claimed for entry in clause.entries))
        values = space.counterexample(space.normal, [clause.formula for clause in claimed], deadline)
        if values is None:
            return Outcome(Status.PASSED, caveat=up_to(exceeded(theory, theory.bounds, deadline)))
    except LogicadError as limit:
        return Outcome(Status.UNDECIDED, (str(limit),))
    notes = ["this scene passes the rules, but the property is not true of it:"]
    if not holds(all_of(physical_constraints(theory.file, space.origin)), values):
        notes.insert(0, "no photo could give these measures, but the rules do not tie them to each other")
    return Outcome(Status.FAILED, tuple(notes), space.facts(values))
