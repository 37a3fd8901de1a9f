"""Everything that can be measured of a rule file's parts and zones."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from logicad_rules import LogicadError
from logicad_rules.language.declarations import TEXT
from logicad_rules.language.measures import FOREIGN
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.theory.entries import NoSuchMeasure, entry_of
from logicad_rules.theory.formulas import Entry

# A spreadsheet has 16,384 columns.
MOST_MEASURES = 16_000


def all_measures(file: RuleFile) -> tuple[Entry, ...]:
    """Part by part and zone by zone, then the measures of two of them, and then those of the scenery."""
    if not (file.parts or file.good):
        raise LogicadError(f"`{file.path}` has no `part` to measure")
    entries = list(islice(_entries(file), MOST_MEASURES + 1))
    if len(entries) > MOST_MEASURES:
        raise LogicadError(f"the parts and zones have over {MOST_MEASURES:,} measures: use fewer of them")
    order = {name: place for place, name in enumerate((*file.parts, FOREIGN, *file.zones))}
    of_parts = [entry for entry in entries if entry.arguments]
    of_parts.sort(key=lambda entry: (len(entry.arguments), order[entry.arguments[0]]))
    return (*of_parts, *(entry for entry in entries if not entry.arguments))


def _entries(file: RuleFile) -> Iterator[Entry]:
    # Reading text is slow, and `inside` says no more than `area_in` does.
    for predicate in file.vocabulary.measures.values():
        if predicate.value is TEXT or predicate.name == "inside":
            continue
        for names in product(*(sort.constants for sort in predicate.arguments)):
            if len(set(names)) == len(names) and (
                FOREIGN not in names or predicate.name in ("count", "area")
            ):
                with suppress(NoSuchMeasure):
                    yield entry_of(file, predicate, names)
