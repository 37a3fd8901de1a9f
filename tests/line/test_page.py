"""The live view, the history and the replay, in a browser."""

import pytest

from logicad_rules.inspection.inputs import Input
from logicad_rules.server.app import make_app
from logicad_rules.server.guard import Access
from tests.line.rig import DARK, GLARING, LIGHT, TILE, tile
from tests.server.in_process import Running
from tests.service import MARKUP, browser, eventually, page

__all__ = ["browser", "page"]

pytestmark = pytest.mark.slow


def test_from_the_live_view_to_saved_rules(page, start, stack, folder):
    from playwright.sync_api import expect

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    (inbox := folder / "inbox").mkdir()
    line = start(source=str(inbox))
    service = Running(line.products, make_app(line.products, Access(), editing=True, line=line), None)
    stack.callback(service.stop)
    for name, grey in [(MARKUP, DARK), ("b", GLARING), ("c", LIGHT)]:
        line.check(line.products.find("tile"), Input(name, photo=tile(grey)))
    page.goto(service.url)
    expect(page.locator("#live .yield > b")).to_have_text("33.3%")
    (inbox / "d.png").write_bytes(tile(0))
    expect(page.locator("#live .heading")).to_contain_text("d.png")
    expect(page.locator("#live .top")).to_have_text("light2not_glaring1")

    inbox.rename(folder / "away")
    expect(page.locator("#condition")).to_have_text("the line is not ready")
    (folder / "away").rename(inbox)
    expect(page.locator("#condition")).to_have_text("in service")

    press("History")
    expect(page.locator("#found button")).to_have_count(4)
    page.get_by_placeholder("broken rule").fill("light")
    press("Search")
    expect(page.locator("#found button b")).to_have_text(["d.png", MARKUP])
    with page.expect_download() as export:
        press("CSV")
    assert len(export.value.path().read_text().splitlines()) == 3
    page.locator("#found button").last.click()
    expect(page.locator("#history .heading")).to_contain_text(MARKUP)
    press("This was good")
    expect(page.locator("#reviewed")).to_contain_text("1 product reviewed as good")

    press("Go to learning")
    page.route("**/edit/learn?*", lambda route: route.abort())
    with page.expect_request("**/edit/learn?*") as asked:
        press("Learn")
    assert [(folder / name).read_bytes() for name in asked.value.post_data_json["good"]] == [tile(DARK)]

    looser = TILE.replace("100", "40").replace("250", "150")
    page.locator("#text").fill(looser)
    press("Save")
    expect(page.locator("#replay h2").first).to_have_text("1 past reject would now pass")
    expect(page.locator("#changes .verdict")).to_have_text(["anomalous → normal", "normal → anomalous"])
    press("Cancel")
    assert (folder / "tile.logic").read_text() == TILE
    press("Save")
    press("Save anyway")
    eventually(lambda: (folder / "tile.logic").read_text() == looser)
