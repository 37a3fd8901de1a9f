"""Faults and doubts in an operator's words."""

import re
from collections.abc import Sequence

from logicad_rules.engine.result import Measurement, Violation
from logicad_rules.engine.wording import bare, called, deviation, in_agreement, noun
from logicad_rules.language.measures import FOREIGN, MEASURES
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.report.layout import COUNTS, Layout
from logicad_rules.report.outlines import Polygon
from logicad_rules.theory.entries import is_measure
from logicad_rules.theory.formulas import Entry

_KIND = re.compile(r"kind\((\w+), (\w+)\)")


def beside_limit(measurement: Measurement) -> str:
    """Such as `width(label) is 5.69, must be in 2 .. 4`."""
    return f"{measurement.term} is {measurement.value:.10g}, must be {measurement.limit.removeprefix('= ')}"


def missed_limit(file: RuleFile, measurement: Measurement, layout: Layout | None) -> str:
    """Such as `the label is 4 mm too far left`."""
    entry, change = measurement.at_fault, measurement.change
    if not (entry and change and is_measure(file, entry)):
        return beside_limit(measurement)
    if entry.predicate in COUNTS:
        return _miscount(file, entry, round(change), measurement, layout)
    claim = deviation(file, entry, change)
    if layout and (places := layout.observation.places.get(entry)):
        return f"{claim}, {layout.whereabouts(places[0], *entry.arguments[:1])}"
    return claim


def wrong_measures(file: RuleFile, violation: Violation) -> str:
    """Empty unless the facts are about the kinds of parts, or about measures that are true or false."""
    return (
        (_wrong_kinds(file, violation) or _wrong_truths(file, violation)) if file.vocabulary.measures else ""
    )


def _wrong_kinds(file: RuleFile, violation: Violation) -> str:
    """Such as `the icon is cherry, but the juice is orange`. Empty if the facts are about more than kinds."""
    for entry in violation.entries:
        if entry.predicate not in ("kind", "mixed", *COUNTS) or not is_measure(file, entry):
            return ""
    kinds = [match for fact in violation.facts if (match := _KIND.fullmatch(fact))]
    if len(kinds) == 1:
        return f"{called(file, kinds[0][1])} is of the wrong kind, {bare(kinds[0][2])}"
    joint = " and " if len({each[2] for each in kinds}) == 1 else ", but "
    return joint.join(f"{called(file, each[1])} is {bare(each[2])}" for each in kinds)


def _wrong_truths(file: RuleFile, violation: Violation) -> str:
    """Such as `nut_2 is not inside the tray`. Empty if the facts are about more than such measures."""
    sentences = []
    for entry in (each for each in violation.entries if each.predicate not in COUNTS):
        holds = str(entry) in violation.facts
        if not (is_measure(file, entry) and (holds or f"not {entry}" in violation.facts)):
            return ""
        words = MEASURES[entry.predicate].words
        template = words.too_high if holds else words.too_low
        sentences.append(
            in_agreement(template.format(*(called(file, name) for name in entry.arguments), by=""))
        )
    return " and ".join(sentences) if all(sentences) else ""


def doubt(file: RuleFile, entry: Entry) -> str:
    if entry.arguments[:1] == (FOREIGN,):
        return "there may be a foreign object"
    if entry.predicate in COUNTS:
        zone = "".join(f" in {called(file, name)}" for name in entry.arguments[1:])
        return f"the number of {_plural(entry.arguments[0])}{zone} is in doubt"
    return f"{noun(file, entry)} is in doubt"


def open_entry(file: RuleFile, name: str, facts: Sequence[str]) -> str:
    """Of a declared predicate."""
    predicate = file.vocabulary.predicates.get(name.partition("(")[0])
    is_absent = predicate and predicate.external and not any(predicate.name in fact for fact in facts)
    return f"{name} was not supplied" if is_absent else f"{name} is in doubt"


def doubt_at(file: RuleFile, entries: Sequence[Entry], outline: Polygon, layout: Layout) -> str:
    """What the region may be, given the open entries that depend on it."""
    where = layout.whereabouts(outline)
    if any(entry.arguments[:1] == (FOREIGN,) for entry in entries):
        return f"something {where} may be a foreign object"
    entry = min(entries, key=lambda each: each.predicate not in COUNTS)
    return doubt(file, entry) if entry.predicate == "count_in" else f"{doubt(file, entry)}, {where}"


def _miscount(file: RuleFile, entry: Entry, change: int, missed: Measurement, layout: Layout | None) -> str:
    part, *zone = entry.arguments
    if change == 1 and missed.value == 0 and missed.term == str(entry) and not zone:
        return in_agreement(f"{called(file, part)} is missing")
    number, verb = abs(change), "is" if abs(change) == 1 else "are"
    things = f"1 {bare(part)}" if number == 1 else f"{number} {_plural(part)}"
    outlines = (layout.vacancies(part) if change > 0 else layout.surplus(part)) if layout and not zone else []
    if zone:
        where = f" {'from' if change > 0 else 'in'} {called(file, zone[0])}"
    elif layout and len(outlines) == number:
        where = f"{', one' * (number > 1)} {layout.whereabouts(outlines[0])}"
    else:
        where = ""
    if change > 0:
        return f"{things} {verb} missing{where}"
    return f"there {verb} {things}{' too many' * (missed.high != 0)}{where}"


def _plural(part: str) -> str:
    word = bare(part)
    if re.search(r"(ss|x|z|ch|sh)$", word):
        return f"{word}es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", word).removesuffix("s") + "s"
