import pytest

from logicad_rules import LogicadError, loads
from logicad_rules.authoring.markup import Drawn, Markup


def mark(name, corners=(1, 2, 3, 4), photo="a.png", **more):
    return Drawn(role="mark", name=name, corners=corners, photo=photo, **more)


COMMENTED = """\
# top
product tray

part pin  # the steel ones

reference "a.png":  # by day
    pin at 10, 10, 20, 20  # bent
    # second row
    pin at 30, 30,  # split
        40, 40

rule two "One pin, two pins": count(pin) = 2  # agreed
"""


def test_changes_leave_all_else_in_the_text_as_it_is():
    markup = Markup(COMMENTED).with_box(mark("pin", (11, 10, 21, 20)), 0)
    assert markup.text == COMMENTED.replace("10, 10, 20, 20", "11, 10, 21, 20")
    added = Markup(COMMENTED).with_box(mark("Cap nut", kind="brass"))
    assert (
        "sort cap_nut_kind: brass\n" in added.text
        and "40, 40\n    cap_nut brass at 1, 2, 3, 4\n" in added.text
    )
    assert added.without_box(2).text == COMMENTED
    assert Markup(COMMENTED).with_reference('b "2".png').without_reference('b "2".png').text == COMMENTED


@pytest.mark.parametrize(
    "change",
    [
        lambda markup: markup.without_box(0),
        lambda markup: markup.without_box(1).without_box(0),
        lambda markup: markup.with_box(mark("nail", bulk=True), 1),
        lambda markup: markup.with_box(Drawn(role="ignore", corners=(1, 2, 3, 4)), 1),
        lambda markup: markup.without_reference("a.png"),
    ],
)
def test_no_change_loses_a_comment_or_breaks_the_file(change):
    text = change(Markup(COMMENTED)).text
    assert text != COMMENTED and text.count("#") == COMMENTED.count("#")
    assert len(loads(text).file.rules) == 2


@pytest.mark.parametrize(
    "reference",
    ['reference "a.png"', 'reference "a.png" :  # note', 'reference "a.png"\n  from "a.json" # note'],
)
def test_the_first_mark_joins_a_reference_however_that_is_written(reference):
    markup = Markup(f"{reference}\nrule one: count(pin) = 1").with_box(mark("pin"))
    assert [each.part for each in loads(markup.text).file.references[0].marks] == ["pin"]


def test_a_box_is_found_by_its_place_and_then_by_its_name():
    markup = Markup(COMMENTED).with_box(mark("nail", (30, 30, 40, 40))).without_box(0)
    assert [markup.index_of(mark(name, (30, 30, 40, 40))) for name in ("Pins", "nail")] == [0, 1]
    with pytest.raises(LogicadError, match="no longer in the text"):
        markup.index_of(mark("pin", (10, 10, 20, 20)))


def test_a_new_mark_does_not_take_bulk_from_its_part():
    markup = Markup('part almond bulk\nreference "a.png"').with_box(mark("Almonds"))
    assert markup.text.startswith("part almond bulk\n")
    assert markup.with_box(mark("almond"), 0).text.startswith("part almond\n")


def test_a_part_drawn_around_others_goes_under_them():
    markup = Markup(COMMENTED).with_box(mark("tray", (25, 25, 90, 90)))
    assert [box.name for box in markup.boxes] == ["pin", "tray", "pin"]


def test_boxes_can_be_drawn_while_a_rule_is_broken():
    markup = Markup(f"{COMMENTED}rule half: count(").with_box(mark("pins"))
    assert len(markup.boxes) == 3 and markup.text.count("part ") == 1


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("2nd", "_2nd"),
        ("Cap v2.1", "cap_v2_1"),
        ('x\ninclude "y"', "x_include_y"),
        ("zone", "zone_"),
    ],
)
def test_whatever_is_typed_becomes_a_name(typed, name):
    text = Markup(COMMENTED).with_box(mark(typed, kind=typed + "er")).text
    assert name in loads(f"{text}rule it: count({name}) = 1").file.parts


def test_a_corrected_kind_is_forgotten():
    markup = Markup(COMMENTED).with_box(mark("juice", kind="cherry")).with_box(mark("juice", kind="bannana"))
    assert "sort juice_kind: cherry\n" in markup.with_box(mark("juice", kind="cherry"), 3).text
    plain = markup.without_box(3).with_box(mark("juice"), 2).text
    assert "part juice\n" in plain and "sort" not in plain


@pytest.mark.parametrize("pin", ["", ' sha256 "00000000"'])
def test_a_pin_is_written_and_renewed(pin):
    markup = Markup(f'reference "a.png"{pin} from "a.json":  # note').with_pin("a.png", "ab" * 32)
    assert markup.text == 'reference "a.png" sha256 "abababababab" from "a.json":  # note'
