"""The handshake with a PLC, whatever carries it. Each trigger gets exactly one outcome."""

import threading
import time
from dataclasses import dataclass
from enum import IntEnum
from queue import SimpleQueue
from typing import NamedTuple


class Outcome(IntEnum):
    """The numbers are those that the PLC reads. The first four are the verdicts."""

    NORMAL = 1
    ANOMALOUS = 2
    UNKNOWN = 3
    ERROR = 4
    TIMEOUT = 5
    OVERRUN = 6
    NOT_READY = 7
    RESTART = 8

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass
class Trigger:
    """Its times are those of `time.monotonic`. `rule` is the number of the first failing one."""

    part: int
    product: int
    at: float
    deadline: float
    outcome: Outcome | None = None
    rule: int = 0


class Shown(NamedTuple):
    """What the PLC sees. The result is valid once it has an `outcome`."""

    busy: bool
    part: int = 0
    product: int = 0
    outcome: Outcome | None = None
    rule: int = 0


class Handshake:
    """The station takes each of `triggers`, also one that has its outcome already, and must `settle` it."""

    def __init__(self, deadline_seconds: float) -> None:
        self.triggers: SimpleQueue[Trigger] = SimpleQueue()
        self.deadline_seconds = deadline_seconds
        self._lock = threading.Lock()
        self._level: bool | None = None
        self._last: Trigger | None = None
        self._unsettled = 0

    def set_trigger(self, level: bool, part: int, product: int) -> None:
        with self._lock:
            before, self._level = self._level, level
            if before or not level:
                return
            now = time.monotonic()
            trigger = Trigger(part, product, now, now + self.deadline_seconds)
            if before is None:
                # The PLC may have held it since before a restart, and the part may be long gone.
                trigger.outcome = Outcome.RESTART
            elif self._unsettled:
                trigger.outcome = Outcome.OVERRUN
            if self._last:
                self._decide(self._last, Outcome.OVERRUN)
            self._last = trigger
            self._unsettled += 1
            self.triggers.put(trigger)

    def acknowledge(self) -> None:
        """Clears a valid result."""
        with self._lock:
            if self._last and self._last.outcome:
                self._last = None

    def settle(self, trigger: Trigger, outcome: Outcome, rule: int = 0) -> Outcome:
        """Gives the outcome that counts, which is another if this one comes too late."""
        with self._lock:
            self._unsettled -= 1
            return self._decide(trigger, outcome, rule)

    def shown(self) -> Shown:
        with self._lock:
            last, busy = self._last, bool(self._unsettled)
            if not last:
                return Shown(busy)
            if time.monotonic() >= last.deadline:
                self._decide(last, Outcome.TIMEOUT)
            return Shown(busy, last.part, last.product, last.outcome, last.rule)

    @staticmethod
    def _decide(trigger: Trigger, outcome: Outcome, rule: int = 0) -> Outcome:
        if not trigger.outcome:
            is_late = time.monotonic() >= trigger.deadline
            trigger.outcome, trigger.rule = (Outcome.TIMEOUT, 0) if is_late else (outcome, rule)
        return trigger.outcome
