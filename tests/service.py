"""What the tests of the service, of batches and of the report have in common."""

import http.client
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from logicad_rules import load

COMMAND = [sys.executable, "-m", "logicad_rules"]
KIT = """\
product kit
sort item: nut, bolt
predicate has(item, number) functional default 0
rule two_nuts "There are two nuts": has(nut) = 2
rule one_bolt: has(bolt) = 1
"""
GOOD = "has(nut, 2); has(bolt, 1)"
BAD = "has(nut, 3); has(bolt, 1)"
# It would show as an element, and run, wherever it was taken for markup.
MARKUP = "<img src=x onerror=document.title='ran'><script>document.title='ran'<"
# Seconds after which a wait is taken for a hang. No machine is slow enough to get near it.
PATIENCE = 180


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


def form(**fields: str | bytes) -> tuple[bytes, dict[str, str]]:
    """The body and the headers of a form, in which bytes are files."""
    body = b""
    for name, value in fields.items():
        file, content = (f'; filename="{name}"', value) if isinstance(value, bytes) else ("", value.encode())
        body += (
            f'--x\r\nContent-Disposition: form-data; name="{name}"{file}\r\n\r\n'.encode() + content + b"\r\n"
        )
    return body + b"--x--\r\n", {"Content-Type": "multipart/form-data; boundary=x"}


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


@pytest.fixture
def kit(tmp_path):
    (tmp_path / "line").mkdir(exist_ok=True)
    (tmp_path / "line/kit.logic").write_text(KIT)
    return tmp_path / "line/kit.logic"


@pytest.fixture(scope="session")
def board(tmp_path_factory, isolated):
    """The demo's rule file, with all its good photos, so that both share one taught model."""
    from logicad_perception.parts import teach

    rules = draw_product(tmp_path_factory.mktemp("board"), good=20)
    teach(load(rules))
    return rules


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@contextmanager
def watched_page(browser, width=1440, height=900):
    """No script on it may fail, break the page's policy, or ask another machine for anything."""
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE * 1000)
    page = browser.new_page(viewport={"width": width, "height": height}, ignore_https_errors=True)
    page.set_default_timeout(PATIENCE * 1000)
    faults = []
    page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
    page.on("pageerror", lambda error: error.name != "Error" and faults.append(error.stack))
    own = ("http://127.0.0.1:", "https://127.0.0.1:", "blob:", "data:", "file:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    with closing(page):
        yield page
        assert page.title() != "ran"
    assert not faults, faults


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return outcome
