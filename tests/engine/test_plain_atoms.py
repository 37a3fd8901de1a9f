"""The short cut for a plain atom reads what the grammar reads."""

from contextlib import suppress
from itertools import product

from lark import UnexpectedInput

from logicad_rules.facts.statements import Unreadable, parse_fact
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
