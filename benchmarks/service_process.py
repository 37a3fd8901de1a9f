"""The service as its own process on loopback, a plain client for it, and a product for it to check."""

import http.client
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

COMMAND = [sys.executable, "-m", "logicad_rules"]


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class Service:
    process: subprocess.Popen[str]
    port: int
    log: Path

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)

    def ask(self, method: str, path: str, body: Any = None, headers: Mapping[str, str] = {}) -> Answer:
        with closing(self.connect()) as connection:
            return ask(connection, method, path, body, headers)


def ask(
    connection: http.client.HTTPConnection, method: str, path: str, body: Any, headers: Mapping[str, str] = {}
) -> Answer:
    """A `dict` is sent as JSON, and a `str` as plain text."""
    if isinstance(body, dict):
        body, headers = json.dumps(body).encode(), {"Content-Type": "application/json", **headers}
    elif isinstance(body, str):
        body, headers = body.encode(), {"Content-Type": "text/plain", **headers}
    connection.request(method, path, body, dict(headers))
    response = connection.getresponse()
    return Answer(response.status, dict(response.headers), response.read())


@contextmanager
def serving(log: Path, *arguments: object, **environment: str) -> Iterator[Service]:
    command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True, env=os.environ | environment
        ) as process,
    ):
        try:
            announced = process.stdout.readline()
            if not announced:
                raise RuntimeError(log.read_text())
            yield Service(process, int(announced.split(":")[-1].split(",")[0]), log)
        finally:
            process.kill()


def draw_product(folder: Path, good: int = 0) -> Path:
    """The demo's fuse board, with its `pictures` and some `good` ones. Returns its rule file."""
    from logicad_perception.demo.product import CHECKED, GOOD, REFERENCE, RULE_FILE, rule_text

    for picture in (REFERENCE, *CHECKED, *GOOD[:good]):
        (folder / picture.path).parent.mkdir(parents=True, exist_ok=True)
        (folder / picture.path).write_bytes(picture.jpeg())
    (folder / RULE_FILE).write_text(rule_text())
    return folder / RULE_FILE
