import pytest

from logicad_rules.analysis.editing.completion import completions
from logicad_rules.analysis.editing.hover import hover
from logicad_rules.analysis.editing.problems import lint_problems, load_problems
from tests.lsp.texts import BOARD, MAIN, at_cursor, before, reader


def offered(text):
    return [each.label for each in completions(*at_cursor(text))]


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("rule r: count(|", ["block", "pin", "led", "long_pin", "foreign"]),
        ("rule r: count_in(pin, |) = 1", ["tray", "tray_1_1", "tray_1_2"]),
        ("rule r: forall each in pin: area(e|", ["each", "led", "foreign"]),
        ("rule r: forall x in t|", ["tray"]),
        ("rule r: forall |", []),
        ("rule r: kind(led) = dar|", ["dark_green"]),
        ("rule r: 1 < center|", ["center_x", "center_y"]),
        ("rule r: fora|", ["forall"]),
        ("rule r: count(pin) = 1 an|", ["and"]),
        ("rule r: lot|", ["lot"]),
        ("rule r: count(pin) = 1  # cou|", []),
        ('rule r "cou|', []),
        ("part cap: |", ["colour", "tray"]),
        ("part big = pin where leng|", ["length"]),
        ("part odd = led where kind = |", ["red", "dark_green"]),
        ("zone z at 1, 1, 2, 2 follows b|", ["block"]),
        ('reference "b.png":\n    led |', ["red", "dark_green", "at"]),
        ("predicate p(re|", ["real"]),
        ("predicate p(colour) func|", ["functional"]),
        ("example e violates fi|", ["filled"]),
        ("example e passes:\n    kind(led, |", ["red", "dark_green"]),
        ("example e passes:\n    count(pin, 1); count_|", ["count_in"]),
        ("refer|", ["reference"]),
    ],
)
def test_completion_offers_what_fits(typed, labels):
    assert offered(BOARD + typed) == labels


def test_an_empty_file_is_offered_the_declarations():
    assert offered("pr|") == ["product", "predicate", "property"]
    assert "part" in offered("|")


def test_a_completion_replaces_what_is_typed():
    (only,) = completions(*at_cursor("part größe rule r: count(grö|) = 1"))
    assert (only.label, only.role, only.start) == ("größe", "part", 25)


@pytest.mark.parametrize(
    ("word", "code", "text"),
    [
        ("Blocks", "part block", ""),
        ("2) > 3", "part pin", ""),
        ("dark green", "sort colour: red, dark_green", ""),
        ("c) = 1", "c in tray", "A variable."),
        ("area(", "area(part)", "The area of the part, in px²."),
        ('lot("b', 'predicate lot(text) functional external "the lot"', ""),
    ],
)
def test_hover_shows_the_declaration(word, code, text):
    assert hover(*at_cursor(before(word)))[1:] == (code, text)


def test_there_is_nothing_to_say_of_a_comment_or_an_unknown_name():
    assert hover(*at_cursor(before("the block"))) is None
    assert hover(*at_cursor("part a rule r: count(|b) = 1")) is None


def test_a_definition_may_be_in_an_included_file():
    index, *place = at_cursor('include "parts.logic" rule r: count(pi|ns) = 1', parts="\npart pin")
    assert str(index.definition(*place)) == "parts.logic:2:6"
    assert hover(index, *place).text == "From parts.logic, line 2."


def problems(text):
    theory, found = load_problems(MAIN, reader({MAIN.name: text}))
    return [(each.severity, each.check, each.span.text) for each in found or lint_problems(theory, 5)]


def test_problems_are_load_errors_or_else_lint_findings():
    assert problems("predicate p rule r: q") == [("error", None, "q")]
    assert problems("predicate p predicate q rule r: p") == [("warning", "unused", "q")]
    assert problems("predicate p rule r: p and not p") == [("error", "contradiction", "r")]
    assert problems("") == [("error", None, "")]


@pytest.mark.slow
def test_no_half_typed_file_breaks_the_help():
    offered_somewhere = set()
    for end in range(0, len(BOARD), 3):
        index, path, offset = at_cursor(f"{BOARD[:end]}|")
        offered_somewhere |= {each.role for each in completions(index, path, offset)}
        assert all(each.span.text for each in index.occurrences)
        assert (found := hover(index, path, offset)) is None or found.span.start <= offset
    assert offered_somewhere >= {"keyword", "part", "zone", "measure", "variable", "rule", "sort", "constant"}
