"""Checking dropped files: the operator's screen, and the third step of editing."""

import re
import shutil
import subprocess
from functools import partial

import pytest
from playwright.sync_api import expect

from logicad_perception.vlm.settings import Settings
from logicad_rules import Inspector
from tests.scripted_server import ScriptedServer
from tests.server.page.gestures import Delay, drop, press
from tests.server.pins import PINS, photo, with_detector
from tests.service import BAD, GOOD, KIT, MARKUP

pytestmark = pytest.mark.slow
either_way = pytest.mark.parametrize("editing", [False, True])


def open_at(page, service):
    page.goto(service.url)
    expect(page.locator("#try")).to_be_visible()
    return page.locator("#tried button")


def test_an_operator_sees_thirty_results_and_one_reason_at_once(page, start, pins, shoot):
    tried = open_at(page, start(pins.parent, editing=False, make_inspector=with_detector))
    photos = {f"{number:03}.png": photo() for number in range(27)}
    drop(page, photos | {f"{MARKUP}.png": photo([50, 250]), "cut.png": photo()[:99], "open.facts": b"?"})
    counts = ["30 in all", "27 normal", "1 anomalous", "1 unknown", "1 error"]
    expect(page.locator("#filters button")).to_have_text(counts)
    expect(tried.last).to_be_in_viewport(ratio=1)
    expect(page.locator("#rules")).to_be_hidden()
    shoot("thirty")
    press(page, "1 anomalous")
    expect(tried).to_have_text([f"{MARKUP}.png"])
    for part in (".verdict", "h2", ".picture", ".picture .pin >> nth=0", ".reasons"):
        expect(page.locator(f"#result {part}")).to_be_in_viewport(ratio=1)
    expect(page.locator("#result .said")).to_contain_text("There are three pins")
    shoot("reject")
    press(page, "Zoom in")
    expect(page.locator("#result .picture svg")).to_have_attribute("viewBox", re.compile(r"^[1-9]"))


@either_way
def test_no_file_and_no_lost_connection_strands_the_others(page, start, kit, editing):
    kit.with_name("other.logic").write_text("predicate sealed\nrule closed_up: sealed")
    service = start(kit.parent, editing=editing, upload_bytes=100_000)
    tried = open_at(page, service)
    service.stop()
    files = {"ansi.facts": f"# pièce\n{GOOD}".encode("cp1252"), "large.png": bytes(110_000)}
    drop(page, files | {"bad.facts.txt": BAD.encode(), "good.facts": GOOD.encode()})
    expect(page.locator("#progress")).to_have_text("0 of 4")
    page.locator("#product").select_option("other")
    expect(tried).to_have_count(0)
    service.resume()
    page.locator("#product").select_option("kit")
    expect(tried).to_have_class(["error", "error", "anomalous", "normal"])
    expect(page.locator("#result h2")).to_contain_text("is not UTF-8")


@either_way
def test_a_pass_by_old_rules_is_not_shown_as_current(page, start, kit, editing, shoot):
    (shared := kit.with_name("shared.inc")).write_text("rule few: has(bolt) < 9\n")
    kit.write_text(f'{KIT}include "shared.inc"')
    tried = open_at(page, start(kit.parent, editing=editing))
    drop(page, {"good.facts": GOOD.encode()})
    expect(tried).to_have_class(["normal"])
    shared.write_text("rule few: has(blot) < 1\n")
    expect(page.locator("#result .verdict")).to_have_text("was normal")
    page.locator("#trouble").get_by_text("Rules in force").click()
    expect(page.locator("#in-force")).to_contain_text("has(bolt) < 9")
    page.keyboard.press("Escape")
    press(page, "Check again")
    expect(tried).to_have_class(["error" if editing else "unknown"])
    shoot("held")
    shared.write_text("predicate sealed default false\nrule few: sealed\n")
    expect(page.locator("#condition")).to_have_text("in service")
    press(page, "Check again")
    expect(tried).to_have_class(["anomalous"])


def test_a_service_that_falls_silent_is_not_shown_as_in_service(page, start, kit):
    open_at(page, start(kit.parent, editing=False))
    Delay(page, re.compile(r"/products\??$"))
    # The page's patience is cut short, so that the test need not wait it out.
    page.evaluate("() => { window.Real = AbortSignal; AbortSignal = { timeout: () => Real.timeout(50) }; }")
    expect(page.locator("#condition")).to_have_text("no connection")
    page.evaluate("() => { AbortSignal = Real; }")
    page.unroute_all(behavior="ignoreErrors")
    expect(page.locator("#condition")).to_have_text("in service")


def test_a_running_drop_stays_with_its_product(page, start, kit):
    kit.with_name("other.logic").write_text("predicate sealed\nrule closed_up: sealed")
    tried = open_at(page, start(kit.parent, editing=False))
    delay = Delay(page, "**/try?*")
    drop(page, {f"{number}.facts": GOOD.encode() for number in range(3)})
    delay.wait()
    page.locator("#product").select_option("other")
    with page.expect_request(lambda request: "/try" in request.url) as second:
        delay.end()
    assert "/kit/" in second.value.url
    page.locator("#product").select_option("kit")
    expect(tried).to_have_class(["normal"] * 3)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_over_https_a_token_is_asked_for_until_it_is_right(page, start, kit, tmp_path):
    certificate, token = tmp_path / "line.pem", "a token for this test"
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout -"
    )
    certificate.write_bytes(subprocess.run(make.split(), capture_output=True, check=True).stdout)
    page.goto(start(kit.parent, editing=False, certificate=certificate, token=token).url)
    for typed, answer in (("пароль", "only Latin letters"), ("wrong", "not the token")):
        page.get_by_label("Token").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#token .mistake")).to_contain_text(answer)
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.locator("#try")).to_be_visible()
    drop(page, {"a.facts": BAD.encode()})
    expect(page.locator("#result .said")).to_contain_text("There are two nutsbecausehas(nut, 3)")
    assert page.url.startswith("https://")


def test_a_product_is_judged_by_a_language_model(page, start, kit, shoot, monkeypatch):
    model = Settings("scripted", samples=1, regions=False, outlier_filter=False, reply_cache=False)
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        server.script |= {"describe": "Three nuts and a bolt.", "formalise": BAD}
        open_at(page, start(kit.parent, editing=False, make_inspector=partial(Inspector, model=model)))
        drop(page, {"kit.png": photo()})
        expect(page.locator("#result h2")).to_contain_text("There are two nuts")
    expect(page.locator("#result .picture image")).to_have_attribute("href", re.compile("^data:image/jpeg"))
    assert server.of("describe")[0].images
    shoot("described")


@either_way
def test_external_facts_are_dropped_beside_their_photos(page, start, pins, editing):
    pins.write_text(f"{PINS}predicate weight(real) functional external\nrule heavy: weight > 9\n")
    tried = open_at(page, start(pins.parent, editing=editing, make_inspector=with_detector))
    photos = dict.fromkeys(("a.png", "b.png", "c.png"), photo())
    drop(page, photos | {"a.facts": b"weight(10)", "b.png.facts": b"weight(8)"})
    expect(tried).to_have_class(["normal", "anomalous", "unknown"])
