"""Parts, zones and measures in an operator's words."""

import re
from decimal import ROUND_UP, Context, Decimal

from logicad_rules.language.measures import FOREIGN, MEASURES, Unit
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.theory.entries import is_measure
from logicad_rules.theory.formulas import Entry

_PLURAL_SUBJECT = re.compile(r"^(the (?:(?!of |is )\w+ )*(?!lens)\w*[^\Wsuia]s) is ")


def bare(name: str) -> str:
    return "foreign object" if name == FOREIGN else name.replace("_", " ")


def called(file: RuleFile, name: str) -> str:
    """Such as `the label`, or `the corner in row 2, column 1`. An instance keeps its name, as in `pin_3`."""
    if (zone := file.zones.get(name)) and zone.cell_of:
        _, row, column = name.rsplit("_", 2)
        return f"the {bare(zone.cell_of)} in row {row}, column {column}"
    if zone:
        return f"the {bare(name).removesuffix(' zone')} zone"
    return f"the {bare(name)}" if name in file.parts or name == FOREIGN else name


def in_agreement(sentence: str) -> str:
    """A part may have a plural name: `the legs is missing` becomes `the legs are missing`."""
    return _PLURAL_SUBJECT.sub(r"\1 are ", sentence)


def noun(file: RuleFile, entry: Entry) -> str:
    """Such as `the top of the juice`."""
    if not is_measure(file, entry):
        return str(entry)
    return MEASURES[entry.predicate].words.noun.format(*(called(file, name) for name in entry.arguments))


def amount(file: RuleFile, entry: Entry, value: float) -> str:
    """The size of a change, with its unit. It is rounded up, so that changing by as much is enough."""
    size = Decimal(f"{abs(value):.10g}")
    size = Context(prec=max(2, size.adjusted() + 1), rounding=ROUND_UP).plus(size)
    unit = MEASURES[entry.predicate].unit if is_measure(file, entry) else Unit.NONE
    symbol = unit.symbol(bool(file.millimetres_per_pixel))
    return f"{size:f}{' ' * (unit not in (Unit.NONE, Unit.DEGREES))}{symbol}"


def deviation(file: RuleFile, entry: Entry, change: float) -> str:
    """What is wrong with an entry that must change by so much: `the label is 4 mm too far left`."""
    by = f"{amount(file, entry, change)} "
    if is_measure(file, entry):
        words = MEASURES[entry.predicate].words
        if template := words.too_low if change > 0 else words.too_high:
            return in_agreement(template.format(*(called(file, name) for name in entry.arguments), by=by))
    return f"{noun(file, entry)} is {by}too {'low' if change > 0 else 'high'}"
