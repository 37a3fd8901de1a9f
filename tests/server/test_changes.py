"""Renames and deletions, which reach beyond one box."""

import re

import pytest

from logicad_rules import load, loads
from logicad_rules.analysis.editing.learned import learned_paragraphs
from logicad_rules.authoring.changes import Change, changed, leftovers
from logicad_rules.authoring.draft import Draft
from logicad_rules.line.folder import Folder
from tests.server.pins import tagged

BOTTLE = f"""\
sort flavour: orange, cherry
part block
part juice: flavour
part icon: flavour
reference "a.png":
    block at 0, 0, 90, 90
    juice orange at 1, 1, 9, 9
    icon orange at 2, 2, 8, 8
    juice cherry at 11, 11, 19, 19
zone corner grid 2 by 2 at 0, 0, 50, 50 follows block
rule cornered: count_in(icon, corner_1_1) = 1 and forall cell in corner: count_in(juice, cell) <= 1
rule matching: kind(icon) = orange

{tagged('rule block_count "There is one block":', ["    count(block) = 1"])}"""


@pytest.fixture
def draft(tmp_path):
    return Draft(Folder(tmp_path), tmp_path / "bottle.logic", BOTTLE, {})


def edit(draft, index, everywhere=False, **fields):
    old = draft.markup.boxes[index]
    box = old.model_copy(update=fields) if fields else None
    return changed(draft, Change(old=old, box=box, everywhere=everywhere), [])


def test_renaming_the_only_box_of_a_part_renames_it_throughout(draft):
    text = edit(draft, 0, name="Base plate").text
    assert "block" not in text and list(loads(text).file.parts) == ["base_plate", "juice", "icon"]
    assert [each.name for each in learned_paragraphs(text)] == ["base_plate_count"]


@pytest.mark.parametrize(
    ("index", "fields", "old", "new"),
    [
        (1, {"kind": "apricot"}, "orange", "apricot"),
        (1, {"name": "drink"}, "juice", "drink"),
        (4, {"name": "edge"}, r"corner(?!ed)", "edge"),
    ],
)
def test_a_kind_a_part_or_a_grid_is_renamed_everywhere(draft, index, fields, old, new):
    assert edit(draft, index, everywhere=True, **fields).text == re.sub(old, new, BOTTLE)


def test_one_box_of_several_is_relabelled_alone_or_joins_another_part(draft):
    for everywhere, name in ((False, "drink"), (True, "icon")):
        boxes = edit(draft, 1, everywhere, name=name).markup.boxes
        assert [box.name for box in boxes[1:4]] == [name, "icon", "juice"]


def test_a_deleted_part_can_take_its_learned_rules_along(draft):
    deleted = edit(draft, 0)
    assert leftovers(deleted) == {"names": ["block"], "rules": 1}
    text = changed(deleted, Change(forget=["block"]), []).text
    assert "block" not in text and {"cornered", "matching"} <= loads(text).theory.rules.keys()


@pytest.mark.slow
def test_a_rename_is_saved_in_the_includes_and_in_the_products_that_share_them(start, kit):
    (shared := kit.with_name("shared.inc")).write_bytes(b"sort item: nut, bolt\r\n")
    rest = 'include "shared.inc"\npredicate has(item)\nrule it: has(nut)\n'
    for file in (kit, other := kit.with_name("other.logic")):
        file.write_text(rest)
    service = start(kit.parent)
    saved = service.ask("GET", "/edit/rules?product=kit").json
    wish = {"text": rest, "rename": {"offset": rest.index("nut"), "name": "cap"}}
    draft = saved | service.ask("POST", "/edit/change?product=kit", wish).json
    assert draft["includes"].keys() == {"shared.inc", "other.logic"} and not draft["problems"]

    alone = draft | {"includes": {"shared.inc": draft["includes"]["shared.inc"]}}
    assert (
        "`other` includes `shared.inc` too"
        in service.ask("PUT", "/edit/rules?product=kit", alone).json["error"]
    )
    other.write_text(f"{rest}# meanwhile\n")
    assert service.ask("PUT", "/edit/rules?product=kit", draft).status == 409
    assert kit.read_text() == rest and b"nut" in shared.read_bytes()

    other.write_text(rest)
    assert service.ask("PUT", "/edit/rules?product=kit", draft).status == 200
    assert shared.read_bytes() == b"sort item: cap, bolt\r\n"
    assert load(other).check("has(cap)").verdict == "normal"
    assert service.ask("GET", "/health").status == 200
