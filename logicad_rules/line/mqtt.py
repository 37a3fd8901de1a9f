"""Results and the station's state, sent by MQTT. The archive is the queue, so nothing waits for it."""

import json
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from logicad_rules import LogicadError
from logicad_rules.language.diagnostics import printable
from logicad_rules.line.archive.history import History
from logicad_rules.line.archive.store import Archive
from logicad_rules.line.broker import Broker
from logicad_rules.line.products import log

_OFFLINE = json.dumps({"online": False, "ready": False})
_AT_ONCE = 100
_POLL_SECONDS = 0.05
_KEEPALIVE_SECONDS = 10
# The first pause, which is doubled up to the longest.
RECONNECT_SECONDS = 1, 10


class Publisher:
    """Each result is sent at least once, in order. `problem` says why the broker is out of reach."""

    def __init__(self, broker: Broker, archive: Archive, state: Callable[[], Mapping[str, object]]) -> None:
        self.problem: str | None = "not connected yet"
        self._broker, self._archive, self._state = broker, archive, state
        self._history = History(archive)
        with archive.writing() as db:
            # What was stored before there was a broker is not sent.
            db.execute("INSERT INTO sent SELECT ? WHERE NOT EXISTS (SELECT 1 FROM sent)", [archive.newest])
            self._sent: int = db.execute("SELECT result FROM sent").fetchone()[0]
        self._told: str | None = None
        self._confirmed: set[int] = set()
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        # Under the same id, the broker ends a crashed station's session before it hears from the new one.
        self._client = client = Client(CallbackAPIVersion.VERSION2, client_id=f"logicad-rules {broker.topic}")
        client.username_pw_set(broker.user, broker.password)
        if broker.tls:
            client.tls_set_context(broker.tls)
        client.will_set(f"{broker.topic}/state", _OFFLINE, qos=1, retain=True)
        client.reconnect_delay_set(*RECONNECT_SECONDS)
        client.on_connect = self._on_connect
        client.on_connect_fail = lambda *_: self._lose(sys.exception())
        client.on_disconnect = lambda *_: self._lose(self.problem or "the connection broke")
        client.on_publish = self._on_publish
        client.connect_async(broker.host, broker.port, _KEEPALIVE_SECONDS)
        client.loop_start()
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()
        with suppress(RuntimeError, ValueError):
            self._client.publish(f"{self._broker.topic}/state", _OFFLINE, 1, True).wait_for_publish(1)
        self._client.disconnect()
        self._client.loop_stop()

    def _on_connect(self, _client: Client, _data: Any, _flags: Any, reason: Any, _properties: Any) -> None:
        if reason.is_failure:
            return self._lose(reason)
        self.problem = self._told = None
        log.info("connected to the MQTT broker, as `%s`", self._broker.topic)

    def _lose(self, cause: object) -> None:
        before, self.problem = self.problem, printable(str(cause))
        if self.problem != before and not self._stopping.is_set():
            log.warning("no MQTT broker, so results wait in the archive: %s", self.problem)

    def _on_publish(self, _client: Client, _data: Any, message: int, *_: Any) -> None:
        with self._changed:
            self._confirmed.add(message)
            self._changed.notify()

    def _run(self) -> None:
        is_behind = False
        while not self._stopping.wait(0 if is_behind else _POLL_SECONDS):
            is_behind = False
            # The station tells of an archive that fails.
            with suppress(LogicadError):
                is_behind = self._client.is_connected() and self._send_next()

    def _send_next(self) -> bool:
        topic, messages = self._broker.topic, set()
        if (state := json.dumps({"online": True, **self._state()})) != self._told:
            self._told = state
            messages.add(self._client.publish(f"{topic}/state", state, qos=1, retain=True).mid)
        results = self._history.following(self._sent, _AT_ONCE) if self._sent < self._archive.newest else []
        messages |= {
            self._client.publish(f"{topic}/result", json.dumps(each.fields), qos=1).mid for each in results
        }
        # After a broken connection, paho sends these again by itself.
        with self._changed:
            while not self._changed.wait_for(lambda: messages <= self._confirmed, _POLL_SECONDS):
                if self._stopping.is_set():
                    return False
            self._confirmed.clear()
        if results:
            self._sent = results[-1].fields["id"]
            with self._archive.writing() as db:
                db.execute("UPDATE sent SET result = ?", [self._sent])
        return len(results) == _AT_ONCE
