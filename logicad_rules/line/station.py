"""The loop of a station: a trigger or a new photo, the verdict, the archive, and only then the answer."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from queue import Empty

from logicad_rules import Inspection, Inspector, Verdict
from logicad_rules.errors import reason_of
from logicad_rules.language.diagnostics import printable
from logicad_rules.line.archive.store import Record
from logicad_rules.line.handshake import Handshake, Outcome, Trigger
from logicad_rules.line.products import NotReady, Product, Products, State, held_back, log
from logicad_rules.line.recorder import RULES_CHANGED, Recorder
from logicad_rules.line.sources.shot import Source
from logicad_rules.report.view import Finding

_IDLE_SECONDS = 0.01
_REASONS = {
    Outcome.TIMEOUT: "the result came after the deadline",
    Outcome.OVERRUN: "a trigger came while the station was busy",
    Outcome.RESTART: "the trigger was already set when the station started",
}


class Station:
    """A PLC chooses among `numbered` products, from 1. Its 0, and a line with no PLC, get the `default`.

    Without a `default`, that is the first product that comes to be served alone.
    """

    def __init__(
        self,
        products: Products,
        source: Source,
        recorder: Recorder,
        handshake: Handshake,
        numbered: Sequence[str] = (),
        default: str | None = None,
    ) -> None:
        self.source = source
        # Each hears of a result, with its product and its seconds.
        self.listeners: list[Callable[[str, Inspection, float], object]] = []
        # The number that the PLC last asked for.
        self._chosen = 0
        self._products, self._recorder, self._handshake = products, recorder, handshake
        self._names = [default, *numbered]
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="station", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._thread.join(self._handshake.deadline_seconds + 5)

    @property
    def product(self) -> Product | None:
        return self._find(self._chosen)

    @property
    def problem(self) -> str | None:
        try:
            self._ready(self._chosen)
        except NotReady as error:
            return str(error)
        return None

    def choose(self, number: int) -> bool:
        """Tells whether the station is ready for the product of this number."""
        self._chosen = number
        return not self.problem

    def _find(self, number: int) -> Product | None:
        if not self._names[0] and len(served := list(self._products)) == 1:
            self._names[0] = served[0].name
        name = self._names[number] if number < len(self._names) else None
        return self._products.find(name) if name else None

    def _in_force(self, number: int) -> tuple[Product, Inspector]:
        if not (product := self._find(number)):
            raise NotReady(f"there is no product number {number}" if number else "no product is chosen")
        state = product.state
        if state.condition != "ready" or not state.inspector:
            raise NotReady(
                f"the rules of `{product.name}` are not in force: {state.problem or 'they are loading'}"
            )
        if problem := self._recorder.archive.problem:
            raise NotReady(problem)
        return product, state.inspector

    def _ready(self, number: int) -> tuple[Product, Inspector]:
        in_force = self._in_force(number)
        if problem := self.source.problem:
            raise NotReady(problem)
        return in_force

    def _run(self) -> None:
        has_worked = False
        while not self._stopping.is_set():
            trigger = None
            with suppress(Empty):
                trigger = self._handshake.triggers.get(timeout=0 if has_worked else _IDLE_SECONDS)
            try:
                if trigger:
                    self._answer(trigger)
                has_worked = not trigger and self._judge_untriggered()
            except Exception as error:
                has_worked = False
                log.error("a result was not stored: %s", printable(reason_of(error)))

    def _judge_untriggered(self) -> bool:
        def in_force() -> Inspector | None:
            with suppress(NotReady):
                return self._in_force(self._chosen)[1]
            return None

        started, product = time.monotonic(), self.product
        if not (product and (shot := self.source.untriggered(in_force))):
            return False
        record, _ = self._recorder.judge(product, shot)
        self._recorder.add(record)
        self._tell(record, started)
        return True

    def _answer(self, trigger: Trigger) -> None:
        given = None
        try:
            record, outcome, state = self._judge(trigger)
            if not state:
                self.source.missed(trigger.at)
            record = record._replace(outcome=str(outcome))
            with self._recorder.archive.adding(record) as number:
                # Storing takes time, in which the files may have changed.
                is_outdated = outcome is Outcome.NORMAL and state and state.files.afresh() != state.files
                rule = _first_failing(record.inspection, state)
                given = self._handshake.settle(trigger, Outcome.UNKNOWN if is_outdated else outcome, rule)
                if given is not outcome:
                    inspection = held_back(record.inspection, _REASONS.get(given, RULES_CHANGED))
                    record = record._replace(inspection=inspection, outcome=str(given))
                    self._recorder.archive.amend(number, record)
        finally:
            if not given:
                self._handshake.settle(trigger, Outcome.NOT_READY)
        self._tell(record, trigger.at)

    def _judge(self, trigger: Trigger) -> tuple[Record, Outcome, State | None]:
        if trigger.outcome:
            return self._unjudged(trigger, _REASONS[trigger.outcome]), trigger.outcome, None
        try:
            product, inspector = self._ready(trigger.product)
            if not (shot := self.source.after(trigger.at, trigger.deadline, inspector)):
                return self._unjudged(trigger, "no new photo came by the deadline"), Outcome.TIMEOUT, None
            record, state = self._recorder.judge(product, shot)
        except Exception as error:
            outcome = Outcome.NOT_READY if isinstance(error, NotReady) else Outcome.ERROR
            return self._unjudged(trigger, reason_of(error)), outcome, None
        details = {**record.inspection.details, "shot": shot.item.name}
        inspection = replace(record.inspection, input=str(trigger.part), details=details)
        return record._replace(inspection=inspection), Outcome[inspection.verdict.name], state

    def _unjudged(self, trigger: Trigger, reason: str) -> Record:
        product = self._find(trigger.product)
        inspection = Inspection(
            verdict=Verdict.ERROR,
            reason=reason,
            input=str(trigger.part),
            findings=[Finding("error", [reason])],
            rules_sha256="",
            setup_sha256="",
            checked_at=datetime.now().astimezone(),
            seconds=0,
            details={},
        )
        return Record(product.name if product else "", inspection)

    def _tell(self, record: Record, started: float) -> None:
        for listener in self.listeners:
            listener(record.product, record.inspection, time.monotonic() - started)


def _first_failing(inspection: Inspection, state: State | None) -> int:
    """Rules count from 1, in the order of their file."""
    broken = inspection.violated
    rules = state.inspector.rules.theory.rules if broken and state and state.inspector else ()
    return next((number for number, name in enumerate(rules, 1) if name in broken), 0)
