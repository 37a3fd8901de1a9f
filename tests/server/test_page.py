"""The page in a real Chromium. Screenshots are left in each test's temporary folder."""

import base64
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

from logicad_rules import load
from tests.service import BAD, KIT, MARKUP, eventually


def on_screen(page, x, y):
    return page.evaluate(
        """([x, y]) => {
            const place = new DOMPoint(x, y).matrixTransform(board.getScreenCTM());
            return [place.x, place.y];
        }""",
        [x, y],
    )


def drag(page, *corners):
    page.mouse.move(*on_screen(page, *corners[:2]))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *corners[2:]), steps=2)
    page.mouse.up()


def draw(page, corners, name, kind=None):
    drag(page, *corners)
    page.locator("#box-form [name=name]").fill(name)
    if kind:
        page.get_by_label("Kind").fill(kind)
    page.keyboard.press("Enter")
    expect(page.locator("#box-form")).to_be_hidden()


def wait_for_text(page, text, *, present=True):
    painted = expect(page.locator("#painted"))
    (painted.to_contain_text if present else painted.not_to_contain_text)(text)


def drop(page, name, content):
    transfer = page.evaluate_handle(
        """([name, content]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
            return transfer;
        }""",
        [name, base64.b64encode(content).decode()],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})


@pytest.fixture
def shoot(page, tmp_path):
    return lambda name: page.screenshot(path=tmp_path / f"{name}.png")


def test_from_a_folder_of_photos_to_a_working_inspection(page, serve, board, tmp_path, shoot):
    photos, line = tmp_path / "my photos", tmp_path / "line"
    shutil.copytree(board.parent / "good", photos)
    shutil.copy(board.parent / "reference.jpg", photos / "00.jpg")
    line.mkdir()
    service = serve("--folder", line, "--edit")
    page.goto(f"http://127.0.0.1:{service.port}")

    page.locator("#start [name=name]").fill("Fuse board")
    page.locator("#start [name=upload]").set_input_files(photos)
    shoot("1-start")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#board[viewBox='0 0 800 560']")).to_be_visible()
    expect(page.locator("#start")).to_be_hidden()
    text = page.get_by_label("Rules")
    text.fill(f"# Line 4, seen from above.\n{text.input_value()}")

    # These are the demo's own marks in the end, so that its lesson is found in the cache.
    for mark in load(board).file.references[0].marks[:-1]:
        draw(page, mark.box, mark.part, mark.kind)
    draw(page, (10, 10, 60, 50), "dust")
    draw(page, (263, 336, 477, 404), "stikker")
    page.mouse.click(*on_screen(page, 300, 380))
    drag(page, 300, 380, 321, 390)
    wait_for_text(page, "stikker at 284, 346, 498, 414")
    page.locator("#board").press("ArrowLeft")
    wait_for_text(page, "stikker at 283, 346, 497, 414")
    drag(page, 497, 414, 517, 434)
    wait_for_text(page, "stikker at 283, 346, 517, 434")
    page.locator("#box-form [name=name]").fill("label")
    shoot("2-naming")
    page.keyboard.press("Enter")
    wait_for_text(page, "stikker", present=False)
    page.mouse.click(*on_screen(page, 30, 30))
    page.keyboard.press("Delete")
    wait_for_text(page, "dust", present=False)
    page.get_by_role("button", name="Undo").click()
    wait_for_text(page, "dust at 10, 10, 60, 50")
    expect(page.locator("#board .part")).to_have_count(10)
    page.mouse.click(*on_screen(page, 30, 30))
    page.get_by_role("button", name="Delete").click()
    wait_for_text(page, "dust", present=False)

    drag(page, 220, 125, 580, 285)
    page.get_by_label("What the box is").select_option("zone")
    page.get_by_label("Columns").fill("3")
    expect(page.locator("#board .selected line")).to_have_count(2)
    page.get_by_label("Follows").select_option("board")
    page.locator("#box-form [name=name]").fill("slot")
    page.keyboard.press("Enter")
    wait_for_text(page, "zone slot grid 1 by 3 at 220, 125, 580, 285 follows board")
    page.get_by_role("button", name="Show masks").click()
    expect(page.locator("#board polygon")).to_have_count(9, timeout=300_000)
    screw = page.locator("#board polygon").evaluate_all(
        "([, mask]) => [mask.getBBox().x, mask.getBBox().width]"
    )
    assert screw == pytest.approx([110, 60], abs=8)
    shoot("3-masks")

    page.get_by_role("button", name="Learn the rules").click()
    expect(page.locator("#good :checked")).to_have_count(11)
    page.get_by_role("button", name="Learn", exact=True).click()
    expect(page.locator("#learned")).to_be_visible(timeout=600_000)
    shoot("4-learned")

    learned = text.input_value()
    text.fill(f"{learned}\nrule four_screws: count(scerw) = 4\n")
    expect(page.locator("#painted mark")).to_have_text("scerw")
    expect(page.locator("#problems")).to_contain_text("did you mean screw?")
    expect(page.locator("#save")).to_be_disabled()
    page.locator("#problems button").click()
    shoot("5-mistake")
    text.fill(f"{learned}\nrule four_screws: count(screw) = 4\n")

    missing = (board.parent / "pictures/missing_screw.jpg").read_bytes()
    drop(page, "good.jpg", (board.parent / "pictures/good_1.jpg").read_bytes())
    expect(page.locator("#result .verdict")).to_have_text("normal")
    drop(page, f"{MARKUP}.jpg", missing)
    expect(page.locator("#result h2")).to_contain_text(f"anomalous {MARKUP}.jpg")
    drop(page, "missing_screw.jpg", missing)
    expect(page.locator("#result tr.anomalous td")).to_have_text(["count(screw)", "3", "4", ""])
    assert (
        page.locator("#result img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 800
    )
    shoot("6-result")

    page.get_by_role("button", name="Save").click()
    expect(page.locator("#condition")).to_have_text("in service")
    saved = line / "fuse_board.logic"
    assert saved.read_text() == text.input_value()
    assert saved.read_text().startswith("# Line 4, seen from above.\nproduct fuse_board\n")
    result = service.ask("POST", "/products/fuse_board/check", missing).json
    assert (result["verdict"], result["rules_sha256"]) == ("anomalous", load(saved).sha256)
    expect(page.locator("#failure")).to_be_hidden()


class Delay:
    """Holds the page's requests back, so that a test decides when their answers come."""

    def __init__(self, page, requests="**/edit/change?*"):
        self.page, self.held, self.holding = page, [], True
        page.route(requests, lambda route: self.held.append(route) if self.holding else route.continue_())

    def wait(self):
        # Playwright hands requests over only while it is being asked something.
        eventually(lambda: self.page.evaluate("true") and self.held)

    def end(self):
        self.holding = False
        while self.held:
            self.held.pop(0).continue_()


@pytest.fixture
def delay(page, serve, kit):
    """The page with three pins on it, and no further answer."""
    Image.new("RGB", (400, 300)).save(kit.with_name("a.png"))
    marks = "".join(f"    pin at {x}, 50, {x + 40}, 90\n" for x in (50, 150, 250))
    kit.write_text(f'part pin\nreference "a.png":\n{marks}')
    page.goto(f"http://127.0.0.1:{serve('--rules', kit, '--edit').port}")
    expect(page.locator("#board[viewBox='0 0 400 300']:visible .part")).to_have_count(3)
    return Delay(page)


def test_work_done_ahead_of_a_slow_service_is_neither_lost_nor_doubled(page, delay):
    page.mouse.click(*on_screen(page, 70, 70))
    page.keyboard.press("Delete")
    page.mouse.click(*on_screen(page, 170, 70))
    for _ in range(3):
        page.keyboard.press("ArrowDown")
    drag(page, 50, 200, 90, 240)
    page.keyboard.type("cap")
    drag(page, 150, 200, 190, 240)
    drag(page, 250, 200, 290, 240)
    page.keyboard.press("Enter")
    text = page.get_by_label("Rules")
    text.fill(f"# typed\n{text.input_value()}")
    delay.end()

    caps = "".join(f"    cap at {x}, 200, {x + 40}, 240\n" for x in (50, 150, 250))
    expect(text).to_have_value(
        '# typed\npart pin\npart cap\nreference "a.png":\n'
        f"    pin at 150, 53, 190, 93\n    pin at 250, 50, 290, 90\n{caps}"
    )
    expect(page.locator("#board .part")).to_have_count(5)


@pytest.mark.parametrize(
    ("role", "line"), [("mark", "end_cap at {}"), ("zone", "zone end_cap at {}"), ("ignore", "ignore at {}")]
)
def test_a_box_picked_before_its_answer_comes_stays_selected(page, delay, role, line):
    drag(page, 50, 200, 90, 240)
    page.locator("#box-form [name=name]").fill("End cap")
    page.get_by_label("What the box is").select_option(role)
    page.locator("#box-form").evaluate("form => form.requestSubmit()")
    page.mouse.click(*on_screen(page, 70, 220))
    delay.end()
    wait_for_text(page, line.format("50, 200, 90, 240"))
    expect(page.locator("#board .selected")).to_have_count(1)
    page.keyboard.press("ArrowRight")
    wait_for_text(page, line.format("51, 200, 91, 240"))


def test_an_answer_in_the_middle_of_a_drag_does_not_take_the_box_away(page, delay):
    draw(page, (50, 200, 90, 240), "cap")
    page.mouse.click(*on_screen(page, 70, 70))
    page.mouse.down()
    page.mouse.move(*on_screen(page, 80, 100))
    delay.end()
    wait_for_text(page, "cap at")
    expect(page.locator("#board .selected .frame")).to_have_attribute("y", "80")
    page.mouse.up()
    page.keyboard.press("ArrowDown")
    wait_for_text(page, "pin at 60, 81, 100, 121")
    expect(page.locator("#failure")).to_be_hidden()


def test_the_bar_follows_the_text_but_keeps_what_was_typed_into_it(page, delay):
    name, text = page.locator("#box-form [name=name]"), page.get_by_label("Rules")
    draw(page, (50, 200, 90, 240), "cap")
    page.mouse.click(*on_screen(page, 70, 220))
    name.fill("lid")
    delay.end()
    wait_for_text(page, "cap at")
    name.press("Enter")
    wait_for_text(page, "lid at 50, 200, 90, 240")

    page.mouse.click(*on_screen(page, 70, 220))
    text.fill(text.input_value().replace("lid", "plug"))
    expect(name).to_have_value("plug")


def test_a_key_pressed_as_a_change_from_elsewhere_arrives_does_not_undo_it(page, delay, kit):
    kit.write_text(theirs := f"# theirs\n{kit.read_text()}")
    delay.wait()
    expect(text := page.get_by_label("Rules")).to_have_value(theirs)
    text.press("Control+End")
    text.press("#")
    page.keyboard.press("Control+s")
    delay.end()
    expect(page.locator("#unsaved")).to_have_text("saved")
    assert kit.read_text() == f"{theirs}#"


def test_a_box_can_be_saved_and_undone_before_its_answer_comes(page, delay, kit):
    draw(page, (50, 200, 90, 240), "cap")
    page.keyboard.press("Control+s")
    page.keyboard.press("Control+z")
    delay.end()
    eventually(lambda: "cap at 50, 200, 90, 240" in kit.read_text())
    wait_for_text(page, "cap at", present=False)


def test_nothing_of_one_product_reaches_the_next(page, serve, kit):
    for name, size in (("a", (400, 300)), ("b", (200, 100))):
        Image.new("RGB", size).save(kit.with_name(f"{name}.png"))
        kit.with_name(f"{name}.logic").write_text(f'reference "{name}.png":\n')
    page.goto(f"http://127.0.0.1:{serve('--folder', kit.parent, '--edit').port}")
    expect(page.get_by_label("Rules")).to_be_visible()
    opening = Delay(page, "**/products/b/rules?*")
    page.get_by_label("Product", exact=True).select_option("b")
    assert page.get_by_label("Rules").is_hidden()
    opening.end()
    expect(page.locator("#board[viewBox='0 0 200 100']")).to_be_visible()
    expect(page.get_by_label("Rules")).to_have_value('reference "b.png":\n')


def test_the_picker_offers_no_photo_for_its_last_purpose(page, delay):
    page.get_by_role("button", name="Add a reference").click()
    expect(tiles := page.locator("#picker .gallery button")).to_have_count(1)
    page.keyboard.press("Escape")
    Delay(page, "**/edit/folders?*")
    page.get_by_role("button", name="Try photos").click()
    page.get_by_role("button", name="From a folder").click()
    assert tiles.count() == 0


def test_a_change_made_elsewhere_is_followed_and_never_overwritten(page, serve, kit, shoot):
    page.goto(f"http://127.0.0.1:{serve('--rules', kit, '--edit').port}")
    text = page.get_by_label("Rules")
    expect(text).to_have_value(KIT)
    kit.write_text(f"# first\n{KIT}")
    expect(text).to_have_value(f"# first\n{KIT}")

    text.fill(f"# mine\n{KIT}")
    kit.write_text(theirs := f"# {MARKUP}\n{KIT}rule {MARKUP}")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#conflict")).to_be_visible()
    expect(page.locator("#trouble")).to_contain_text("kit is still judged by its old rules")
    assert kit.read_text() == theirs
    shoot("conflict")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download mine").click()
    assert download.value.path().read_text() == f"# mine\n{KIT}"
    expect(text).to_have_value(theirs)
    expect(page.locator("img")).to_have_count(0)


def test_without_editing_the_page_asks_for_the_token_and_only_tries(page, serve, kit, shoot):
    token = "a token for this test"
    page.emulate_media(color_scheme="dark")
    page.goto(f"http://127.0.0.1:{serve('--rules', kit, LOGICAD_TOKEN=token).port}")
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Rules")).to_have_value(KIT)
    expect(page.get_by_label("Rules")).not_to_be_editable()
    expect(page.locator("#try")).to_be_visible()
    expect(page.locator("#save")).to_be_hidden()
    page.locator("#files").set_input_files(
        {"name": "a.facts", "mimeType": "text/plain", "buffer": BAD.encode()}
    )
    expect(page.locator("#result")).to_contain_text("There are two nutsbecausehas(nut, 3)")
    shoot("read-only")


@pytest.mark.parametrize("options", [(), ("--edit",)])
def test_a_file_that_is_too_large_keeps_no_other_from_being_tried(page, serve, kit, options):
    page.goto(f"http://127.0.0.1:{serve('--rules', kit, '--max-upload', 1, *options).port}")
    expect(page.locator("#try")).to_be_visible()
    kit.with_name("large.png").write_bytes(bytes(1_100_000))
    kit.with_name("bad.facts.txt").write_text(BAD)
    page.locator("#files").set_input_files([kit.with_name("large.png"), kit.with_name("bad.facts.txt")])
    expect(page.locator("#tried button")).to_have_class(["error", "anomalous"])
    expect(page.locator("#result")).to_contain_text("--max-upload")
