import pytest

from tests.server.pins import PINS, photo, with_detector
from tests.service import chromium, watched_page


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_page(browser, 1366, 768) as page:
        yield page


@pytest.fixture
def shoot(page, tmp_path, pytestconfig):
    """With `--basetemp`, leaves screenshots in the test's folder there."""

    def shoot(name):
        for width in (1024, 1366) if pytestconfig.getoption("basetemp") else ():
            page.set_viewport_size({"width": width, "height": 768})
            page.screenshot(path=tmp_path / f"{name}-{width}.png")

    return shoot


@pytest.fixture
def pins(tmp_path):
    """A rule file with three pins marked."""
    (line := tmp_path / "line").mkdir(exist_ok=True)
    (line / "a.png").write_bytes(photo())
    (line / "pins.logic").write_text(PINS)
    return line / "pins.logic"


@pytest.fixture
def marking(page, start, pins):
    """The page, open at the marks of `pins`. Gives the service."""
    service = start(pins.parent, make_inspector=with_detector)
    page.goto(service.url)
    page.get_by_role("button", name="Mark the parts").click()
    page.locator("#board .part").nth(2).wait_for()
    return service
