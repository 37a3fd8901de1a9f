"""A free-running camera. It is read without pause, so that no frame waits in a buffer, and reconnected."""

import math
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import NamedTuple

from PIL.Image import Image

from logicad_rules import Inspector, LogicadError
from logicad_rules.inspection.inputs import Input
from logicad_rules.language.diagnostics import printable
from logicad_rules.line.products import log
from logicad_rules.line.sources.shot import Shot

# A camera is lost after this long without a new picture that is on time.
LOST_SECONDS = 3.0
RETRY_SECONDS = 1.0
_ON_TIME_SECONDS = 0.5
# How much slower than ours the camera's clock may run.
_DRIFT = 0.001


class Frame(NamedTuple):
    """`stamp` is in seconds of the camera's clock, if it has one. Few frames ever need their `picture`."""

    stamp: float | None
    checksum: int
    picture: Callable[[], Image]


class Clock:
    """Tells when the frames of one connection would have arrived, had none been held up on the way."""

    def __init__(self) -> None:
        self._count = 0
        self._first = self._arrival = self._stamp = 0.0
        self._offset = math.inf

    def time_of(self, stamp: float | None, arrival: float) -> float | None:
        """None for a frame in a burst of unknown age, as comes after connecting."""
        gap, self._arrival = arrival - self._arrival, arrival
        self._first = self._first if self._count else arrival
        self._count += 1
        if stamp is None:
            is_steady = self._count > 1 and gap >= (arrival - self._first) / (self._count - 1) / 2
            return arrival if is_steady else None
        step, self._stamp = stamp - self._stamp, stamp
        expected = self._offset + _DRIFT * gap if step >= 0 else math.inf
        self._offset = min(expected, arrival - stamp)
        return stamp + self._offset if expected - self._offset <= step / 2 else None


class Camera:
    """`connect` gives frames until the camera is lost. Unless it is `triggered`, the newest are judged."""

    def __init__(
        self, name: str, connect: Callable[[], Generator[Frame, None, None]], latency: float, triggered: bool
    ) -> None:
        self.name = name
        self._connect, self._latency, self._triggered = connect, latency, triggered
        self._failure: str | None = "is being connected"
        self._last_good = time.monotonic()
        self._checksum: int | None = None
        self._number = 0
        # The newest frame, if it has not been judged, and a time before its exposure.
        self._newest: tuple[Frame, float] | None = None
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._thread.start()

    @property
    def problem(self) -> str | None:
        is_silent = time.monotonic() - self._last_good > LOST_SECONDS
        failure = self._failure or ("gives no new picture" if is_silent else None)
        return failure and f"the camera `{self.name}` {failure}"

    def after(self, moment: float, deadline: float, inspector: Inspector) -> Shot | None:
        return self._take(moment, deadline - time.monotonic())

    def missed(self, moment: float) -> None:
        """Nothing to do, as a later trigger takes only a later frame."""

    def untriggered(self, in_force: Callable[[], Inspector | None]) -> Shot | None:
        return self._take(-math.inf, 0) if self._newest and not self._triggered and in_force() else None

    def close(self) -> None:
        self._stopping.set()
        self._thread.join(2 * LOST_SECONDS)

    def _take(self, moment: float, seconds: float) -> Shot | None:
        with self._changed:
            self._changed.wait_for(lambda: self._newest and self._newest[1] >= moment, seconds)
            if not self._newest or self._newest[1] < moment:
                return None
            (frame, _), self._newest, name = self._newest, None, f"frame {self._number}"
        return Shot(Input(name, photo=frame.picture()))

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                with closing(self._connect()) as frames:
                    self._follow(frames)
                return
            except Exception as error:
                # FFmpeg's whole message would show a stream's password.
                failure = f"is lost: {getattr(error, 'strerror', None) or error}"
            with self._changed:
                before, self._failure, self._newest = self._failure, failure, None
            if failure != before:
                log.error("%s", printable(self.problem or ""))
            self._stopping.wait(RETRY_SECONDS)

    def _follow(self, frames: Generator[Frame, None, None]) -> None:
        clock, previous, connected = Clock(), None, None
        for frame in frames:
            if self._stopping.is_set():
                return
            now = time.monotonic()
            due, connected = clock.time_of(frame.stamp, now), connected or now
            # A sensor's noise never repeats, so the same picture again is no new one.
            is_new, self._checksum = frame.checksum != self._checksum, frame.checksum
            if is_new and due is not None and previous is not None:
                with self._changed:
                    self._number += 1
                    # This one's exposure began no sooner than the one before it was delivered.
                    self._newest = frame, previous - self._latency
                    if now - due < _ON_TIME_SECONDS:
                        self._failure, self._last_good = None, now
                    self._changed.notify_all()
            previous = previous if due is None else due
            if now - max(self._last_good, connected) > LOST_SECONDS:
                raise LogicadError("its frames come late" if is_new else "its picture is frozen")
        raise LogicadError("its frames have ended")
