"""What a user does on the page."""

import base64

from playwright.sync_api import expect

from tests.service import eventually


def on_screen(page, x, y):
    return page.evaluate(
        """([x, y]) => {
            const place = new DOMPoint(x, y).matrixTransform(board.getScreenCTM());
            return [place.x, place.y];
        }""",
        [x, y],
    )


def click(page, x, y):
    page.mouse.click(*on_screen(page, x, y))


def drag(page, *corners):
    page.mouse.move(*on_screen(page, *corners[:2]))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *corners[2:]), steps=2)
    page.mouse.up()


def field(page, name):
    return page.locator(f"#box-form [name={name}]")


def draw(page, corners, name, kind=None):
    drag(page, *corners)
    field(page, "name").fill(name)
    if kind:
        field(page, "kind").fill(kind)
    page.keyboard.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def settled_text(page):
    """The text, once all that was done is in it."""
    page.locator("#rules[aria-busy=false]").wait_for()
    return page.locator("#text").input_value()


def save(page):
    page.keyboard.press("Control+s")
    expect(page.locator("#unsaved")).to_have_text("saved")


def drop(page, files):
    transfer = page.evaluate_handle(
        """(files) => {
            const transfer = new DataTransfer();
            for (const [name, content] of files) {
                transfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
            }
            return transfer;
        }""",
        [[name, base64.b64encode(content).decode()] for name, content in files.items()],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})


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
