"""Seeded random editing, against a model of what each step should do."""

import random
import re
from itertools import count, product

import pytest
from playwright.sync_api import expect

from tests.server.page.gestures import click, drag, field, settled_text
from tests.server.pins import PINS

pytestmark = pytest.mark.slow

PLACES = [(left, top, left + 40, top + 40) for left, top in product((50, 150, 250, 340), (50, 140, 230))]
STEPS = ("draw", "move", "rename", "delete", "undo", "redo", "type", "save", "reload")


def boxes_in(text):
    marks = re.findall(r"^ +(\w+) at (\d+), (\d+), (\d+), (\d+)$", text, re.M)
    boxes = {tuple(map(int, corners)): name for name, *corners in marks}
    assert len(boxes) == len(marks)
    return boxes


def boxes_on_screen(page):
    shown = page.evaluate(
        """() => [...board.querySelectorAll(".part")].map((box) => {
            const { x, y, width, height } = box.querySelector(".frame").getBBox();
            return [[x, y, x + width, y + height], box.textContent];
        })"""
    )
    return sorted((tuple(corners), name) for corners, name in shown)


def middle(place):
    return place[0] + 20, place[1] + 20


class User:
    """Each step acts on the page, and on `boxes` as the page should. None waits for an answer."""

    def __init__(self, page, file, seed):
        self.page, self.file, self.dice = page, file, random.Random(seed)
        self.boxes, self.text, self.saved = boxes_in(PINS), PINS, PINS
        self.past, self.future = [], []
        self.fresh = (f"n{number}x" for number in count())

    def take(self, step):
        expected = getattr(self, step)()
        if expected:
            expect(self.page.locator("#text")).to_have_value(expected)
        text = settled_text(self.page)
        if not expected and text != self.text:
            self.past, self.future = [*self.past, self.text], []
        self.text, self.boxes = text, boxes_in(expected) if expected else self.boxes
        assert boxes_on_screen(self.page) == sorted(self.boxes.items())
        assert boxes_in(text) == self.boxes
        assert self.file.read_text() == self.saved
        assert self.page.locator("#unsaved").inner_text() == ("saved" if text == self.saved else "not saved")

    def taken(self):
        return self.dice.choice(sorted(self.boxes))

    def free(self):
        return self.dice.choice([place for place in PLACES if place not in self.boxes])

    def name(self):
        name = self.dice.choice([next(self.fresh), *sorted(set(self.boxes.values()))[:2]])
        field(self.page, "name").select_text()
        self.page.keyboard.type(name)
        if self.dice.random() < 0.5:
            self.page.keyboard.press("Enter")
        return name

    def select(self):
        click(self.page, 10, 290)
        click(self.page, *middle(place := self.taken()))
        return place

    def draw(self):
        if len(self.boxes) < len(PLACES) - 1:
            drag(self.page, *(place := self.free()))
            self.boxes[place] = self.name()

    def move(self):
        old, new = self.taken(), self.free()
        drag(self.page, *middle(old), *middle(new))
        self.boxes[new] = self.boxes.pop(old)

    def rename(self):
        place = self.select()
        everywhere = field(self.page, "everywhere").is_checked()
        old, new = self.boxes[place], self.name()
        if everywhere and new not in self.boxes.values():
            self.boxes = {each: new if name == old else name for each, name in self.boxes.items()}
        self.boxes[place] = new

    def delete(self):
        if len(self.boxes) > 1:
            del self.boxes[self.select()]
            self.page.keyboard.press("Delete")

    def undo(self):
        return self.travel("Control+z", self.past, self.future)

    def redo(self):
        return self.travel("Control+y", self.future, self.past)

    def travel(self, keys, origin, destination):
        self.page.keyboard.press(keys)
        if not origin:
            return self.text
        destination.append(self.text)
        return origin.pop()

    def type(self):
        old, new, text = self.taken(), self.free(), self.page.locator("#text")
        written, wanted = (f"at {', '.join(map(str, place))}\n" for place in (old, new))
        text.fill(self.text.replace(written, wanted))
        text.blur()
        self.boxes[new] = self.boxes.pop(old)

    def save(self):
        has_mistakes = self.page.locator("#problems .severity-error").count()
        self.page.keyboard.press("Control+s")
        if has_mistakes:
            expect(self.page.locator("#failure")).to_contain_text("Not saved")
            self.page.locator("#failure button").click()
        else:
            expect(self.page.locator("#unsaved")).to_have_text("saved")
            self.saved = self.text

    def reload(self):
        self.page.reload()
        self.page.get_by_role("button", name="Mark the parts").click()
        self.page.locator("#board .part").first.wait_for()
        self.past, self.future = [self.saved] * (self.saved != self.text), []
        return self.text


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.usefixtures("marking")
def test_the_screen_the_text_and_the_file_agree_after_each_step(page, pins, seed):
    page.on("dialog", lambda leaving: leaving.accept())
    user = User(page, pins, seed)
    steps = [*STEPS, *STEPS[:-1] * 3]
    user.dice.shuffle(steps)
    for step in steps:
        print(step)
        user.take(step)
