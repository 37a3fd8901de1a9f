"""How one example or property fared."""

from dataclasses import dataclass
from enum import StrEnum
from textwrap import indent

from logicad_rules.language.diagnostics import printable

_WIDTH = 100


class Status(StrEnum):
    PASSED = "passed"
    SKIPPED = "skipped"
    FAILED = "failed"
    UNDECIDED = "undecided"
    ERROR = "error"


@dataclass(frozen=True)
class Outcome:
    """`notes` say what went wrong, and `scene` holds the facts that show it."""

    status: Status
    notes: tuple[str, ...] = ()
    scene: tuple[str, ...] = ()
    # For how many instances a property is proved, unless it is for all.
    caveat: str = ""

    def __str__(self) -> str:
        return "\n".join([*map(printable, self.notes), *([show_scene(self.scene)] if self.scene else [])])


def show_scene(facts: tuple[str, ...]) -> str:
    """Indented lines that a facts file or an example takes as they are."""
    lines: list[str] = []
    for fact in map(printable, facts):
        if lines and len(lines[-1]) + len(fact) < _WIDTH:
            lines[-1] += f"; {fact}"
        else:
            lines.append(fact)
    return indent("\n".join(lines), "    ")
