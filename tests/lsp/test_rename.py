from pathlib import Path

import pytest

from logicad_rules import LogicadError, load, loads
from logicad_rules.analysis.editing.index import Index
from logicad_rules.analysis.editing.learned import learned_paragraphs
from logicad_rules.analysis.editing.removal import learned_about, undeclared, without_learned
from logicad_rules.analysis.editing.rename import rename
from logicad_rules.engine.loading import bundled
from tests.lsp.texts import BOARD, MAIN, at_cursor, before, learned, reader


def renamed(main, new, **others):
    return {path.stem: text for path, text in rename(*at_cursor(main, **others), new).items()}


@pytest.mark.parametrize(
    ("word", "new", "changed", "kept"),
    [
        (
            "block\n",
            "plate",
            ["part plate", "follows plate", "plate at", "count(plate) =", "(p, plate)", "count(plate, 1);"],
            ['"block.png"', "# the block", "one_block", "is a block", 'lot("block")', "# count(block, 1)"],
        ),
        ("pin\n", "leg", ["= leg in", "area(leg_2)", "p in leg", "area(leg 2)"], ["long_pin"]),
        ("tray grid", "rack", ["in rack_1_2", "zone rack", "c in rack", "rack 1 2"], []),
        ("dark_green", "lime", ["red, lime", "= lime", '"lime"'], []),
        ("colour\n", "tint", ["sort tint", "led: tint"], []),
        ("lit,", "shines", ["rule shines", "violates shines,"], []),
        ("lot(", "batch", ["predicate batch", 'batch("block")'], ['"the lot"']),
        ("c in", "cell", ["forall cell in", "(pin, cell)"], ["exists p"]),
    ],
)
def test_every_use_is_renamed_and_nothing_else(word, new, changed, kept):
    text = renamed(before(word), new)["main"]
    assert [each for each in changed + kept if each not in text] == []
    loads(text)


@pytest.mark.parametrize(
    "new", ["pin", "Pins", "red", "forall", "zone", "foreign", "p", "pin_2", "2x", "a b", ""]
)
def test_a_name_that_would_change_the_meaning_is_refused(new):
    with pytest.raises(LogicadError, match=r"choose another name|is not a name"):
        renamed(before("block\n"), new)


def test_what_is_built_in_cannot_be_renamed():
    with pytest.raises(LogicadError, match="`area` is built in"):
        renamed(before("area("), "size")


def test_a_variable_hides_a_constant():
    text = "sort s: |a, b predicate p(s) rule r: p(a) and (forall a in {a, b}: p(a))"
    assert renamed(text, "c")["main"].endswith("p(c) and (forall a in {c, b}: p(a))")


def test_a_file_with_a_syntax_error_is_renamed_too():
    assert renamed("part |pin\nrule r: count(pin) = = 1  # pin", "leg") == {
        "main": "part leg\nrule r: count(leg) = = 1  # pin"
    }


def test_it_goes_through_includes_and_the_other_files_that_share_them():
    files = {
        "main.logic": 'include "parts.logic" rule r: count(pin) = 1',
        "parts.logic": "part pin",
        "other.logic": 'include "parts.logic" part cap rule r: count(pins) = 2',
        "alone.logic": "part pin",
    }
    main, _, *others = (Index(Path(name), reader(files)) for name in files)
    texts = rename(main, MAIN, files["main.logic"].index("pin"), "leg", others)
    assert {path.stem for path in texts} == {"main", "parts", "other"}
    assert "count(leg) = 2" in texts[Path("other.logic")]
    with pytest.raises(LogicadError, match=r"in `other\.logic`"):
        rename(main, MAIN, files["main.logic"].index("pin"), "cap", others)


def test_an_include_that_cannot_be_read_stops_it():
    with pytest.raises(LogicadError, match="line 1"):
        renamed('include "gone.logic" part |pin', "leg")


def test_a_file_of_marks_still_finds_a_renamed_part():
    text = renamed('part |pin reference "a.png" from "a.json"', "leg")["main"]
    assert loads(text).file.vocabulary.meanings("pin") == ["leg"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["breakfast_box", "measured/splicing_connectors", "measured/pushpins"])
def test_renaming_any_name_of_a_bundled_file_keeps_its_examples(name):
    path = bundled()[name]
    index = Index(path)
    text = index.source.text
    for number, symbol in enumerate(
        each for each in index.declared if each.role in ("constant", "predicate", "sort")
    ):
        index = Index(path, lambda _, text=text: text.encode())
        text = rename(index, path, index.declared[symbol].start, f"word{number}x")[path]

    def outcomes(rules):
        results = [rules.check(each.facts) for each in rules.file.examples if each.facts]
        return [(each.verdict, len(each.violations), each.unreadable) for each in results]

    assert outcomes(loads(text)) == outcomes(load(name)) != []


LEARNED = (
    "part block\npart pin\n\n"
    "# Learned so far: block_place, block_size, edited_block, pin_count, pin_place\n\n"
    + learned('rule block_size "The block has its usual size":', "    area(block) in 1 .. 2  # seen 1 .. 2")
    + learned('rule edited_block "Mine":', "    area(block) < 9").replace("< 9", "< 8")
    + learned('rule pin_count "One pin":', "    count(pin) = 1")
    + learned('rule pin_place "The pin sits by the block":', "    center_x(pin_1) - center_x(block) < 5")
    + learned('example small violates block_size: photo "a.png"')
    + learned('example both violates block_size, pin_count, closed(parts): photo "b.png"')
)


def test_learned_rules_follow_a_rename_and_stay_learned():
    text = renamed(before("block", LEARNED), "base_plate")["main"]
    names = [each.name for each in learned_paragraphs(text)]
    assert names == ["base_plate_size", "pin_count", "pin_place", "small", "both"]
    assert '"The base plate has its usual size"' in text and "by the base plate" in text
    assert (
        "far: block_place, base_plate_size, edited_block, pin_count, pin_place, base_plate_place, ed" in text
    )
    assert loads(text).file.examples[0].violates == ("base_plate_size",)


def test_a_deleted_part_takes_its_learned_rules_and_leaves_edited_ones():
    index, *_ = at_cursor(LEARNED.replace("part block", "|"))
    assert undeclared(index) == ["block"]
    assert [each.name for each in learned_about(index, ["block"])] == ["block_size", "pin_place", "small"]
    text = without_learned(index, ["block"])
    assert [each.name for each in learned_paragraphs(text)] == ["pin_count", "both"]
    assert "violates pin_count, closed(parts):" in text and "rule edited_block" in text
    assert "far: block_place, edited_block, pin_count\n" in text


def test_the_instances_of_a_deleted_part_go_with_it():
    index, *_ = at_cursor(LEARNED.replace("part pin", "|"))
    assert undeclared(index) == ["pin"]
    loads(without_learned(index, ["pin"]))


def test_nothing_is_undeclared_while_its_declaration_is_being_typed():
    assert undeclared(at_cursor(LEARNED.replace("part block", "part block:|"))[0]) == []
    assert undeclared(at_cursor(f"|{BOARD}")[0]) == []
