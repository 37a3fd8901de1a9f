"""What lint reports."""

import re
from dataclasses import dataclass
from enum import StrEnum

from logicad_rules.language.diagnostics import Diagnostic, Span

_WAIVER = re.compile(r"#\s*lint:\s*ignore\b(.*)", re.I)


class Check(StrEnum):
    CONTRADICTION = "contradiction"
    NEVER_FAILS = "never-fails"
    IMPLIED = "implied"
    DEAD_CONDITION = "dead-condition"
    UNUSED = "unused"
    UNCONSTRAINED = "unconstrained"
    EMPTY_PASSES = "empty-passes"
    EMPTY_FORALL = "empty-forall"
    NO_DEFAULT = "no-default"
    UNMARKED = "unmarked"
    NO_GOOD_PHOTOS = "no-good-photos"
    NO_BAD_PHOTOS = "no-bad-photos"
    STALE_PIN = "stale-pin"
    UNDECIDED = "undecided"


_SEVERITIES = {None: "error", Check.CONTRADICTION: "error", Check.UNDECIDED: "undecided"}


@dataclass(frozen=True)
class Finding:
    """One with no `check` keeps the file from loading."""

    check: Check | None
    message: str
    span: Span
    help: str

    @property
    def severity(self) -> str:
        return _SEVERITIES.get(self.check, "warning")

    @property
    def waived(self) -> bool:
        """Whether its line ends in `# lint: ignore CHECK`. Only a warning can be waived."""
        waiver = _WAIVER.search(self.span.source.text[self.span.start :].partition("\n")[0])
        return bool(
            waiver and self.check not in _SEVERITIES and self.check in re.findall(r"[\w-]+", waiver[1])
        )

    def __str__(self) -> str:
        severity = _SEVERITIES.get(self.check) or f"warning[{self.check}]"
        return str(Diagnostic(self.message, self.span, self.help, severity))
