"""Boxes, undo and saving."""

import errno

import pytest
from playwright.sync_api import expect

from logicad_rules import load
from tests.server.page.gestures import Delay, click, drag, draw, field, on_screen, press, save, settled_text
from tests.server.pins import PINS, photo, pin_of

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("marking")]


def test_undo_takes_back_the_last_thing_done_wherever_the_keys_are(page):
    draw(page, (50, 200, 90, 240), "cap")
    with_cap = settled_text(page)
    drag(page, 150, 200, 160, 210)
    with_stray = settled_text(page)
    assert "cap at 50, 200, 90, 240\n    cap at 150, 200, 160, 210\n" in with_stray
    press(page, "Undo")
    expect(text := page.locator("#text")).to_have_value(with_cap)
    press(page, "Redo")
    expect(text).to_have_value(with_stray)
    text.press("Control+z")
    text.press("Control+z")
    expect(text).to_have_value(PINS)
    text.press("Control+Shift+z")
    expect(text).to_have_value(with_cap)


def test_what_is_on_screen_is_what_is_saved(page, pins, shoot):
    drag(page, 50, 200, 90, 240)
    page.keyboard.type("End cap")
    save(page)
    assert list(load(pins).file.parts) == ["pin", "end_cap"]
    click(page, 70, 70)
    click(page, 70, 220)
    field(page, "bulk").check()
    save(page)
    assert "part end_cap bulk\n" in pins.read_text()
    field(page, "role").select_option("zone")
    field(page, "columns").fill("3")
    save(page)
    assert "zone end_cap grid 1 by 3 at 50, 200, 90, 240" in pins.read_text()

    shoot("zone")
    page.set_viewport_size({"width": 1024, "height": 768})
    assert page.locator("#box-form").evaluate(
        "bar => [bar.scrollWidth - bar.clientWidth, bar.offsetHeight]"
    ) == [0, 36]
    expect(page.locator("#masks")).to_be_in_viewport()


def test_a_drag_moves_an_unselected_box_and_with_shift_draws_inside_it(page):
    drag(page, 70, 70, 80, 170)
    assert settled_text(page) == PINS.replace("50, 50, 90, 90", "60, 150, 100, 190", 1)
    page.keyboard.down("Shift")
    drag(page, 160, 60, 180, 80)
    assert "pin at 150, 50, 190, 90" in settled_text(page) and "pin at 160, 60, 180, 80" in settled_text(page)


def test_work_done_ahead_of_a_slow_service_is_neither_lost_nor_doubled(page, pins):
    delay = Delay(page)
    click(page, 70, 70)
    page.keyboard.press("Delete")
    click(page, 170, 70)
    for _ in range(3):
        page.keyboard.press("ArrowDown")
    drag(page, 50, 200, 90, 240)
    page.keyboard.type("cap")
    drag(page, 150, 200, 190, 240)
    page.locator("#text").fill(f"# typed\n{PINS}")
    page.keyboard.press("Control+s")
    # An answer in the middle of a drag does not take the box away.
    page.mouse.move(*on_screen(page, 270, 70))
    page.mouse.down()
    page.mouse.move(*on_screen(page, 280, 100))
    delay.end()
    expect(page.locator("#unsaved")).to_have_text("saved")
    page.mouse.up()

    marks = [
        f"{mark.part} {mark.box.left:g} {mark.box.top:g}" for mark in load(pins).file.references[0].marks
    ]
    assert marks == ["pin 150 53", "pin 250 50", "cap 50 200", "cap 150 200"]
    assert settled_text(page) == pins.read_text().replace("250, 50, 290, 90", "260, 80, 300, 120")
    assert settled_text(page).startswith("# typed")
    expect(page.locator("#failure")).to_be_hidden()


def test_work_goes_on_through_a_cut_connection(page, marking, pins):
    drag(page, 70, 70, 70, 170)
    settled_text(page)
    marking.stop()
    page.keyboard.press("Control+s")
    expect(page.locator("#failure")).to_contain_text("Not saved: The service does not answer")
    expect(page.locator("#condition")).to_have_text("no connection")
    draw(page, (150, 200, 190, 240), "cap")
    marking.resume()
    save(page)
    assert "pin at 50, 150, 90, 190" in pins.read_text() and "cap at 150, 200" in pins.read_text()
    expect(page.locator("#condition")).to_have_text("in service")


def test_a_failed_save_or_move_says_so(page, pins, monkeypatch):
    def fill_up(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fill_up)
    drag(page, 70, 70, 70, 170)
    page.keyboard.press("Control+s")
    expect(page.locator("#failure p")).to_have_text("Not saved: pins.logic: No space left on device")
    assert pins.read_text() == PINS
    monkeypatch.setattr("logicad_rules.authoring.markup.Markup.with_box", fill_up)
    drag(page, 170, 70, 170, 170)
    expect(page.locator("#failure p")).to_contain_text("That change was not made")


def test_marks_are_pinned_anew_only_to_a_photo_that_is_shown(page, pins):
    pins.with_name("a.png").write_bytes(other := photo((50, 150), (440, 330)))
    expect(page.locator("#board")).to_have_attribute("viewBox", "0 0 440 330")
    expect(page.locator("#problems")).to_contain_text("is not the photo that its marks were drawn on")
    expect(page.locator("#condition")).to_contain_text("nothing passes")
    press(page, "They fit this photo")
    save(page)
    assert pins.read_text() == PINS.replace(pin_of(photo()), pin_of(other))
    expect(page.locator("#condition")).to_have_text("in service")


def test_many_references_stay_in_sight_and_mistakes_cover_no_line(page, pins, shoot):
    for name in "bcde":
        pins.with_name(f"reference_{name}.png").write_bytes(photo())
    more = "".join(f'reference "reference_{name}.png"\n' for name in "bcde")
    before = page.locator("#editor").bounding_box()
    page.locator("#text").fill(PINS + more + "".join(f"rule r{n}: count(nail{n}) = 1\n" for n in range(5)))
    expect(page.locator("#problems button")).to_have_count(5)
    assert page.locator("#editor").bounding_box() == before
    shoot("references")
    page.set_viewport_size({"width": 1024, "height": 768})
    expect(page.locator("#references button").nth(4)).to_be_in_viewport(ratio=1)
