"""The text, and what the page knows of the names in it."""

import pytest
from playwright.sync_api import expect

from tests.server.page.gestures import click, draw, field, press, save, settled_text
from tests.server.pins import PINS, tagged

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("marking")]


def test_names_are_completed_explained_and_renamed_and_lint_speaks(page, shoot):
    text = page.locator("#text")
    text.press("Control+End")
    page.keyboard.type("rule few: cou")
    expect(page.locator("#completions div").first).to_contain_text("count")
    shoot("completion")
    page.keyboard.press("Tab")
    page.keyboard.type("(pni) < 9")
    expect(page.locator("#painted mark")).to_have_text("pni")
    text.fill(whole := f"{PINS}rule few: 9 > count(pin)")
    expect(page.locator("#problems .severity-warning")).to_contain_text("few")
    for _ in range(2):
        text.press("ArrowLeft")
    expect(page.locator("#about p")).to_have_text("part pin")
    page.on("dialog", lambda question: question.accept("nail"))
    press(page, "Rename")
    expect(text).to_have_value(
        whole.replace("pin ", "nail ").replace("pin)", "nail)").replace("pin\n", "nail\n")
    )


def test_a_rename_in_an_include_can_be_undone_after_it_was_saved(page, pins):
    (shared := pins.with_name("shared.inc")).write_text("rule some: count(pin) > 0\n")
    page.locator("#text").fill(before := f'{PINS}include "shared.inc"\n')
    settled_text(page)
    click(page, 70, 70)
    field(page, "name").fill("nail")
    save(page)
    assert shared.read_text() == "rule some: count(nail) > 0\n"
    press(page, "Undo")
    expect(page.locator("#file")).to_have_text("pins.logic + shared.inc")
    save(page)
    assert (pins.read_text(), shared.read_text()) == (before, "rule some: count(pin) > 0\n")


def test_deleting_a_part_offers_to_remove_its_learned_rules(page):
    draw(page, (50, 200, 90, 240), "cap")
    learned = tagged('rule cap_count "One":', ["    count(cap) = 1"])
    page.locator("#text").fill(f"{settled_text(page)}\n{learned}")
    settled_text(page)
    click(page, 70, 220)
    page.keyboard.press("Delete")
    press(page, "Remove cap, with 1 learned rule")
    assert settled_text(page).strip() == PINS.strip()
