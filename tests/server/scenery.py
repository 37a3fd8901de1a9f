"""What the tests of the service, of batches and of the report have in common."""

import shutil
import time

import pytest

from benchmarks.service_process import draw_product
from logicad_perception.parts import teach
from logicad_rules import load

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


@pytest.fixture
def kit(tmp_path):
    (tmp_path / "line").mkdir()
    (tmp_path / "line/kit.logic").write_text(KIT)
    return tmp_path / "line/kit.logic"


@pytest.fixture(scope="session")
def board(tmp_path_factory, isolated):
    """The demo's rule file, taught once and then found in the cache."""
    rules = draw_product(tmp_path_factory.mktemp("board"), good=10)
    teach(load(rules))
    return rules


@pytest.fixture(scope="module")
def browser():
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


@pytest.fixture
def page(browser):
    """No script on it may fail, break the page's policy, or ask another machine for anything."""
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE * 1000)
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(PATIENCE * 1000)
    faults = []
    page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
    page.on("pageerror", lambda error: error.name != "Error" and faults.append(error.stack))
    own = ("http://127.0.0.1:", "blob:", "data:", "file:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    assert page.title() != "ran"
    page.close()
    assert not faults


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return outcome
