"""From photos to rules on the page."""

import logging
import shutil
import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from logicad_rules import load
from logicad_rules.learning.learn import Learned
from tests.server.page.gestures import click, draw, drop, field, press, save, settled_text
from tests.server.pins import PINS, photo, with_detector
from tests.service import KIT, PATIENCE

pytestmark = pytest.mark.slow


def test_from_a_folder_of_photos_to_a_working_inspection(page, start, board, tmp_path, shoot):
    """With the real models."""
    photos, line = tmp_path / "my photos", tmp_path / "line"
    photos.mkdir()
    for each in sorted(board.parent.glob("good/*"))[:10]:
        shutil.copy(each, photos)
    shutil.copy(board.parent / "reference.jpg", photos / "00.jpg")
    line.mkdir()
    page.goto((service := start(line)).url)
    page.locator("#start [name=name]").fill("Fuse board")
    page.locator("#start [name=upload]").set_input_files(photos)
    page.locator("#start [name=discover]").uncheck()
    press(page, "Start")
    expect(page.locator("#board[viewBox='0 0 800 560']")).to_be_visible()
    page.keyboard.down("Shift")
    for mark in load(board).file.references[0].marks:
        draw(page, mark.box, mark.part, mark.kind)
    page.keyboard.up("Shift")
    press(page, "Show masks")
    expect(page.locator("#board polygon")).to_have_count(9)
    screw = page.locator("#board polygon").nth(1).evaluate("mask => [mask.getBBox().x, mask.getBBox().width]")
    assert screw == pytest.approx([110, 60], abs=8)
    click(page, 400, 200)
    shoot("masks")

    press(page, "Learn the rules")
    expect(page.locator("#good :checked")).to_have_count(11)
    press(page, "Learn")
    expect(page.locator("#learned")).to_contain_text("from 11 good photos")
    shoot("learned")
    good, missing = (board.parent / f"pictures/{name}.jpg" for name in ("good_1", "missing_screw"))
    drop(page, {each.name: each.read_bytes() for each in (missing, good)})
    expect(page.locator("#tried button")).to_have_class(["anomalous", "normal"])
    expect(page.locator("#result h2")).to_contain_text("screw is missing")
    shoot("result")

    save(page)
    saved = line / "fuse_board.logic"
    assert saved.read_text() == settled_text(page) and load(saved).file.references[0].sha256
    result = service.ask("POST", "/products/fuse_board/check", missing.read_bytes()).json
    assert (result["verdict"], result["rules_sha256"]) == ("anomalous", load(saved).sha256)
    expect(page.locator("#failure")).to_be_hidden()


def test_learning_takes_bad_photos_shows_its_progress_and_stays_with_its_product(
    page, marking, pins, kit, monkeypatch, shoot
):
    finish = threading.Event()

    def learn(rules, photos, *, bad, **_):
        logging.getLogger("logicad_perception").info("downloading a model: 40 of 156 MB")
        finish.wait(PATIENCE)
        return Learned(f"{PINS}# learned\n", (f"`{photos[0]}` is good",), (f"tightened against `{bad[0]}`",))

    monkeypatch.setattr("logicad_rules.learning.learn.learn", learn)
    marking.products.add(kit)
    press(page, "Learn the rules")
    page.locator("#bad-files").set_input_files({"name": "gap.png", "mimeType": "", "buffer": photo([50])})
    expect(page.locator("#bad :checked")).to_have_count(1)
    press(page, "Learn")
    expect(page.locator("#busy")).to_have_text("Learning from 2 photos · downloading a model: 40 of 156 MB")
    page.locator("#product").select_option("kit")
    finish.set()
    expect(page.locator("#busy")).to_be_empty()
    assert settled_text(page) == KIT
    page.locator("#product").select_option("pins")
    expect(page.locator("#learned li")).to_have_text(["tightened against pins/bad/gap.png", "a.png is good"])
    assert settled_text(page) == f"{PINS}# learned\n"
    shoot("changes")

    page.locator("#text").fill(f"{PINS}rule capped: count(cap) = 1")
    press(page, "Learn")
    expect(page.locator("#learned p")).to_contain_text("pins.logic, line 11: unknown")


def test_a_new_product_starts_from_good_photos_alone(page, start, tmp_path, monkeypatch):
    marks, _, rule = PINS.replace("a.png", "good/a.png").partition("rule ")
    (good := tmp_path / "line/good").mkdir(parents=True)
    (good / "a.png").write_bytes(photo())

    def find(photos, path, **_):
        return SimpleNamespace(text=marks, notes=[f"found 3 pins in `{photos[0]}`"])

    def learn(rules, photos, **_):
        return Learned(f"{rules.file.sources[0].text}rule {rule}", ("learned 1 rule",))

    monkeypatch.setattr("logicad_rules.learning.starting.start", find)
    monkeypatch.setattr("logicad_rules.learning.learn.learn", learn)
    page.goto(start(good.parent, make_inspector=with_detector).url)
    page.locator("#start [name=name]").fill("Pins")
    press(page, "Start")
    expect(page.locator("#failure")).to_contain_text("pins has its parts and rules")
    click(page, 70, 70)
    field(page, "name").fill("nail")
    save(page)
    assert load(good.with_name("pins.logic")).check("count(nail, 3); count(foreign, 0)").verdict == "normal"
    press(page, "Learn the rules")
    expect(page.locator("#learned li")).to_have_text(["found 3 pins in good/a.png", "learned 1 rule"])
