"""Starting, switching and removing products, and two versions of one file."""

import pytest
from playwright.sync_api import expect

from tests.server.page.gestures import Delay, drag, press, save, settled_text
from tests.server.pins import PINS, photo, with_detector
from tests.service import KIT, MARKUP, eventually, watched_page

pytestmark = pytest.mark.slow


def folder_of(tmp_path, name, files):
    (tmp_path / name).mkdir()
    for file, content in files.items():
        (tmp_path / name / file).write_bytes(content)
    return tmp_path / name


def test_only_the_last_upload_starts_a_product_which_can_be_removed(page, start, tmp_path, shoot):
    (line := tmp_path / "line").mkdir()
    page.goto(start(line, make_inspector=with_detector).url)
    name, upload = page.locator("#start [name=name]"), page.locator("#start [name=upload]")
    name.fill("4711 Bracket v2.1")
    upload.set_input_files(folder_of(tmp_path, "bad", {"0.png": photo([50]), "1.png": photo([150])}))
    shoot("start")
    delay = Delay(page, "**/edit/uploads/*name=1.png")
    press(page, "Start")
    delay.wait()
    press(page, "Cancel")
    page.unroute_all(behavior="ignoreErrors")
    eventually(lambda: page.evaluate("true") and not list(line.rglob("*.png")))

    press(page, "New product")
    name.fill("4711 Bracket v2.1")
    page.locator("#start [name=discover]").uncheck()
    upload.set_input_files(folder_of(tmp_path, "good", {"1.png": photo()[:99], "2.png": photo()}))
    press(page, "Start")
    expect(page.locator("#failure")).to_contain_text("Left out 1 file:\n1.png")
    expect(page.locator("#text")).to_have_value('reference "4711_bracket_v2_1/good/2.png":\n')
    assert [path.name for path in line.rglob("*.png")] == ["2.png"]

    page.on("dialog", lambda question: question.accept())
    press(page, "Remove product")
    expect(page.locator("#failure")).to_contain_text("4711_bracket_v2_1.logic.removed")
    expect(page.locator("main")).to_be_hidden()
    assert not list(line.glob("*.logic"))


def test_each_product_keeps_its_own_work(page, start, pins, kit):
    page.goto(f"{start(pins.parent, make_inspector=with_detector).url}#product=pins")
    press(page, "Mark the parts")
    page.locator("#board .part").first.wait_for()
    delay = Delay(page)
    drag(page, 70, 70, 70, 170)
    page.locator("#product").select_option("kit")
    delay.end()
    expect(page.locator("#text")).to_have_value(KIT)
    page.locator("#product").select_option("pins")
    assert "pin at 50, 150, 90, 190" in settled_text(page)
    assert (kit.read_text(), pins.read_text()) == (KIT, PINS)


def test_two_tabs_compare_their_versions_and_lose_neither(page, browser, start, kit, shoot):
    service = start(kit.parent)
    page.goto(service.url)
    with watched_page(browser) as other:
        other.goto(service.url)
        expect(theirs := other.locator("#text")).to_have_value(KIT)
        expect(mine := page.locator("#text")).to_have_value(KIT)
        mine.fill(f"# mine\n{KIT}")
        theirs.fill(f"# {MARKUP}\n{KIT}")
        save(other)
        press(page, "Compare")
        expect(page.locator("#compare pre")).to_contain_text(f"-# {MARKUP}+# mine")
        page.keyboard.press("Escape")
        shoot("conflict")
        with page.expect_download() as download:
            press(page, "Download mine")
        assert download.value.suggested_filename == "kit.mine.logic.txt"
        press(page, "Take theirs")
        expect(mine).to_have_value(f"# {MARKUP}\n{KIT}")
        press(page, "Undo")
        expect(mine).to_have_value(f"# mine\n{KIT}")

        theirs.fill(f"# again\n{KIT}")
        save(other)
        press(page, "Keep mine")
        expect(theirs).to_have_value(f"# mine\n{KIT}")
    assert kit.read_text() == f"# mine\n{KIT}"


def test_broken_files_are_all_named_and_the_page_recovers_when_they_are_mended(page, start, pins, kit):
    service = start(kit.parent, make_inspector=with_detector)
    kit.write_text(KIT, encoding="utf-16")
    pins.write_text(f"{PINS}rule")
    eventually(lambda: all(each.state.condition == "stale" for each in service.products))
    page.goto(f"{service.url}#product=kitt")
    expect(page.locator("#trouble .banner")).to_contain_text(
        ["no product kitt", "kit passes nothing", "pins passes"]
    )
    expect(page.locator("main")).to_be_hidden()
    page.locator("#product").select_option("kit")
    expect(page.locator("#problems")).to_contain_text("is not UTF-8")
    assert str(kit.parent) not in page.locator("body").inner_text()
    kit.write_text(KIT)
    expect(page.locator("#text")).to_have_value(KIT)
    expect(page.locator("#condition")).to_have_text("in service")
