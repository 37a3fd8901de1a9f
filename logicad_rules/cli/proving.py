"""What the verbs that prove things about rule files share."""

import argparse
import sys
from collections.abc import Iterable

from logicad_rules import LoadError, LogicadError, limits
from logicad_rules.analysis.testing.outcome import Status
from logicad_rules.errors import reason_of
from logicad_rules.language.diagnostics import printable

_EXIT_CODES = {Status.FAILED: 1, Status.ERROR: 2, Status.UNDECIDED: 3}
_LONGEST = 100_000


def add_timeout(parser: argparse.ArgumentParser, task: str) -> None:
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=limits.SOLVER_SECONDS,
        metavar="SECONDS",
        help=f"the solver's time for {task} (default: %(default)g)",
    )


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) <= _LONGEST:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected seconds above 0 and up to {_LONGEST}, not `{text}`")


def exit_code(statuses: Iterable[Status]) -> int:
    """That of the worst."""
    return _EXIT_CODES.get(max(statuses, key=list(Status).index, default=Status.PASSED), 0)


def complain(error: LogicadError) -> None:
    """About one file of several, as the others are still worth their turn."""
    sys.stdout.flush()
    print(error if isinstance(error, LoadError) else f"error: {printable(reason_of(error))}", file=sys.stderr)
