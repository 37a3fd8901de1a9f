"""Options that take a number."""

import argparse
from collections.abc import Callable
from contextlib import suppress

from logicad_rules import limits


def number_in(low: float, high: float = 100_000) -> Callable[[str], float]:
    """An option's type. It takes only whole numbers if `low` is an `int`."""
    noun = "a whole number" if isinstance(low, int) else "a number"

    def number(text: str) -> float:
        with suppress(ValueError):
            if low <= (value := type(low)(text)) <= high:
                return value
        raise argparse.ArgumentTypeError(f"expected {noun} from {low:g} to {high}, not `{text}`")

    return number


def add_timeout(group: argparse._ActionsContainer, task: str) -> None:
    group.add_argument(
        "--timeout",
        type=number_in(0.001),
        default=limits.SOLVER_SECONDS,
        metavar="SECONDS",
        help=f"the prover's time for {task} (default: %(default)g)",
    )
