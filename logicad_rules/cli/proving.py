"""What the verbs that prove things about rule files share."""

import sys
from collections.abc import Iterable

from logicad_rules import LoadError, LogicadError
from logicad_rules.analysis.testing.outcome import Status
from logicad_rules.errors import reason_of
from logicad_rules.language.diagnostics import printable

_EXIT_CODES = {Status.FAILED: 1, Status.ERROR: 2, Status.UNDECIDED: 3}


def exit_code(statuses: Iterable[Status]) -> int:
    """That of the worst."""
    return _EXIT_CODES.get(max(statuses, key=list(Status).index, default=Status.PASSED), 0)


def complain(error: LogicadError) -> None:
    """About one file of several, as the others are still worth their turn."""
    sys.stdout.flush()
    print(error if isinstance(error, LoadError) else f"error: {printable(reason_of(error))}", file=sys.stderr)
