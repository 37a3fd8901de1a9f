"""What a check gives back."""

from dataclasses import dataclass, field
from enum import StrEnum

from logicad_rules.theory.formulas import Entry


class Verdict(StrEnum):
    """From best to worst."""

    NORMAL = "normal"
    ANOMALOUS = "anomalous"
    UNKNOWN = "unknown"
    ERROR = "error"


@dataclass(frozen=True)
class Measurement:
    """A measured value beside the limit that a rule sets. `low` or `high` is None where that end is open."""

    rule: str
    term: str
    value: float
    limit: str
    low: float | None
    high: float | None
    ok: bool
    entries: tuple[Entry, ...] = field(repr=False)
    # The room that is left, as a share of the limit's size. Below 0, it is the excess.
    margin: float = field(default=0, repr=False)
    # For a missed limit: the entry to blame, and the least change to it alone that keeps the limit.
    at_fault: Entry | None = field(default=None, repr=False)
    change: float | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Violation:
    """Facts that refute the rules, of which none can be left out. `not_seen` are the defaults among them."""

    rules: tuple[str, ...]
    facts: tuple[str, ...]
    not_seen: tuple[str, ...]
    entries: tuple[Entry, ...] = field(repr=False)
    # Those that break a rule over a part's instances, such as `pin_2`.
    instances: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    """What to change, in words, so that these rules hold."""

    rules: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Repair:
    """The fewest changes that make the product normal, and the facts of the scene after them."""

    steps: tuple[Step, ...]
    facts: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    facts: tuple[str, ...] = ()
    violations: tuple[Violation, ...] = ()
    # Why the verdict is `unknown` or `error`.
    reason: str | None = None
    # It only ranks: normal below 1, unknown from 1 and anomalous from 2. An error has none.
    score: float | None = None
    measurements: tuple[Measurement, ...] = ()
    # For `unknown`: the entries whose values would settle the verdict.
    observe: tuple[str, ...] = ()
    # Why each line that could not be read was left out.
    unreadable: tuple[str, ...] = ()
    repair: Repair | None = None
    # Whether the search for further explanations stopped before it had them all.
    truncated: bool = False
    # Whether the verdict is `unknown` because the prover ran out of time or gave up.
    gave_up: bool = False

    @property
    def violated(self) -> tuple[str, ...]:
        """The names of the violated rules, each once."""
        return tuple({rule: None for each in self.violations for rule in each.rules})
