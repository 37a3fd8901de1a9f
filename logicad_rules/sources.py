"""What a source of facts may use of the engine, besides the names in `logicad_rules` itself.

Perception imports nothing else from this package.
"""

from logicad_rules.cache import cache_folder, digest
from logicad_rules.errors import needing
from logicad_rules.facts.scene import split_facts
from logicad_rules.facts.statements import Both, Either, Literal, Statement, Unreadable, read_statement
from logicad_rules.files import photos_at
from logicad_rules.language.declarations import (
    NUMBER,
    REAL,
    SIZE,
    TEXT,
    TRUTH,
    Box,
    ListedPhoto,
    Mark,
    Part,
    Predicate,
    Reference,
    Selection,
    Sort,
    Zone,
    class_list_places,
)
from logicad_rules.language.diagnostics import Diagnostic, listing, printable, suggest
from logicad_rules.language.includes import portable
from logicad_rules.language.measures import (
    FOREIGN,
    MEASURES,
    Defined,
    Measure,
    Unit,
    Value,
    Words,
    measure,
)
from logicad_rules.language.numbers import INFINITY
from logicad_rules.language.pins import PIN_DIGITS, file_sha256
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.strings import unquoted
from logicad_rules.language.text import decode, read_bytes
from logicad_rules.language.words import normalise
from logicad_rules.saving import save
from logicad_rules.theory.formulas import Entry
from logicad_rules.threads import awaited, in_order
from logicad_rules.version import VERSION

__all__ = [
    "FOREIGN",
    "INFINITY",
    "MEASURES",
    "NUMBER",
    "PIN_DIGITS",
    "REAL",
    "SIZE",
    "TEXT",
    "TRUTH",
    "VERSION",
    "Both",
    "Box",
    "Defined",
    "Diagnostic",
    "Either",
    "Entry",
    "ListedPhoto",
    "Literal",
    "Mark",
    "Measure",
    "Part",
    "Predicate",
    "Reference",
    "RuleFile",
    "Selection",
    "Sort",
    "Statement",
    "Unit",
    "Unreadable",
    "Value",
    "Words",
    "Zone",
    "awaited",
    "cache_folder",
    "class_list_places",
    "decode",
    "digest",
    "file_sha256",
    "in_order",
    "listing",
    "measure",
    "needing",
    "normalise",
    "photos_at",
    "portable",
    "printable",
    "read_bytes",
    "read_statement",
    "save",
    "split_facts",
    "suggest",
    "unquoted",
]
