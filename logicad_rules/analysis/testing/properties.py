"""Whether a property is true of every scene that passes."""

import time

from logicad_rules.analysis.component import holds
from logicad_rules.analysis.plausible import ties
from logicad_rules.analysis.proving import Undecided
from logicad_rules.analysis.space import Space
from logicad_rules.analysis.testing.outcome import Outcome, Status
from logicad_rules.theory.formulas import all_of
from logicad_rules.theory.theory import Theory


def prove(theory: Theory, name: str, seconds: float) -> Outcome:
    """The rules must not contradict each other. A property does not hold where it is undefined."""
    deadline = time.monotonic() + seconds
    claimed = theory.properties[name]
    space = Space(theory, (entry for clause in claimed for entry in clause.entries))
    try:
        values = space.smallest_against(space.normal, [clause.formula for clause in claimed], deadline)
    except Undecided as limit:
        return Outcome(Status.UNDECIDED, (str(limit),))
    if values is None:
        return Outcome(Status.PASSED)
    notes = ["this scene passes the rules, but the property is not true of it:"]
    if not holds(all_of(ties(theory.file, space.origin)), values):
        notes.insert(0, "no photo could give these measures, but the rules do not tie them to each other")
    return Outcome(Status.FAILED, tuple(notes), space.facts(values))
