"""The short cut for a plain atom reads what the grammar reads."""

from contextlib import suppress
from itertools import product

from hypothesis import given
from hypothesis import strategies as st
from lark import Tree, UnexpectedInput

from logicad_rules import loads
from logicad_rules.facts.combining import Combiner
from logicad_rules.facts.measured import MeasuredFacts
from logicad_rules.facts.statements import Either, Unreadable, parse_fact, plain_chain, read_statement
from logicad_rules.language.grammar import parser

NAMES = (
    "left",
    "Left_2",
    "not",
    "NOT",
    "nothing",
    "not_",
    "and",
    "or",
    "in",
    "2x",
    "_",
    "äpfel",
    "notä",
    "a b",
)
ENDINGS = (
    "()",
    "(a)",
    " (a)",
    "(a, 1)",
    "(a or b)",
    "((a))",
    "(a",
    "(a))",
    "(a) or b(c)",
    "(a) in 1 .. 2",
    "",
)


def test_a_plain_atom_gives_the_grammars_tree():
    for text in map("".join, product(NAMES, ENDINGS)):
        ours = grammars = None
        with suppress(Unreadable):
            ours = parse_fact(text)
        with suppress(UnexpectedInput):
            grammars = parser("facts").parse(text)
        assert ours == grammars, text


def test_a_plain_chain_is_split_as_the_grammar_splits_it():
    starts = (
        "a(b) OR ",
        "a(b) or c() or ",
        "a(b) And ",
        "a(b) and c() or ",
        "(a(b) or not c) AND ",
        "(a(b)) or (",
    )
    chains = {text: plain_chain(text) for text in map("".join, product(starts, NAMES, ENDINGS))}
    assert chains["a(b) OR left(a or b)"] == (Either, ["a(b)", "left(a or b)"])
    assert chains["(a(b)) or (left(a))"] == (Either, ["a(b)", "left(a)"])
    for text, (connective, atoms) in chains.items():
        with suppress(Unreadable):
            operands = list(map(parse_fact, atoms))
            tree = Tree("start" if connective is Either else "conjunction", operands)
            assert not atoms or parser("facts").parse(text) == tree, text


MEASURED = loads(
    "part pin\npart nut\npart glue bulk\nzone z follows nut at 0, 0, 9, 9\npredicate w(real) functional"
)


@given(
    st.sampled_from(
        ["length(pin", "Length(Pins_2", "gap(pin_2,pin_1", "gap(pin_1, pin_1", "hue(glue", "count(pin"]
    )
    | st.sampled_from(
        ["angle(pin_3", "area_in(pin, z", "area(glue", "w(a", "w(", "not(pin", "length(pin, 3"]
    ),
    st.from_regex(r", ?-?[0-9]{1,3}(\.[0-9]{0,3})?\)", fullmatch=True),
)
def test_a_measured_fact_is_read_as_the_long_way_reads_it(start, end):
    end = end.lstrip(", ") if start == "w(" else end
    if measured := MeasuredFacts(MEASURED.file).read(start + end):
        literal, fact = measured
        assert literal == read_statement(MEASURED.file, start + end)
        (expected,) = Combiner(MEASURED.file).facts([literal], defaults=True)
        for name in ("formula", "lines", "entries", "ranges", "rest"):
            assert getattr(fact, name) == getattr(expected, name)
    else:
        assert start + end != "length(pin, 1)"
