"""A made-up product, as measures alone: a jar of jam with a lid and a label, anywhere on a belt."""

import re
from dataclasses import replace
from pathlib import Path

from logicad_rules import loads
from logicad_rules.learning.document import Document
from logicad_rules.learning.evidence import Evidence
from logicad_rules.learning.learn import write
from logicad_rules.learning.learner import find, screen
from logicad_rules.learning.photos import Photo, Photos
from logicad_rules.learning.samples import Sample, Table
from logicad_rules.learning.terms import of

PARTS = """
sort fruit: plum, lime, fig
part jam: fruit
part lid
part label: fruit
part seed
"""
LABEL_WIDTHS = {"plum": 120, "lime": 160, "fig": 200}


def block(name, x, y, width, height, random):
    x, y, width, height = (value + random.gauss(0, 1.5) for value in (x, y, width, height))
    measures = {
        "area": width * height,
        "center_x": x,
        "center_y": y,
        "left_edge": x - width / 2,
        "right_edge": x + width / 2,
        "top_edge": y - height / 2,
        "bottom_edge": y + height / 2,
        "length": max(width, height),
        "breadth": min(width, height),
        "angle": random.gauss(0, 1),
    }
    return {f"count({name})": 1} | {
        f"{measure}({name})": round(value, 1) for measure, value in measures.items()
    }


def jar(random, jam=None, label=None, *, label_shift=0, lacking=0, seeds=0, has_label=True):
    jam = jam or random.choice(list(LABEL_WIDTHS))
    label = label or jam
    x, y = random.gauss(500, 30), random.gauss(500, 30)
    lacking += random.gauss(0, 6)
    values = {"count(foreign)": 0, "kind(jam)": jam, "count(seed)": seeds, "area(seed)": 100.0 * seeds}
    values |= block("jam", x, y + lacking / 2, 300, 400 - lacking, random)
    values |= block("lid", x, y - 280, 280, 60, random)
    if not has_label:
        return values | {"count(label)": 0, "area(label)": 0.0}
    place = (x + label_shift + random.gauss(0, 4), y + 60 + random.gauss(0, 4))
    return values | {"kind(label)": label} | block("label", *place, LABEL_WIDTHS[label], 70, random)


def pins(places, random, length=40):
    """Instances at these places. A place may have a length of its own as a third number."""
    values = {"count(foreign)": 0, "count(pin)": len(places), "area(pin)": 400.0 * len(places)}
    for number, (x, y, *own) in enumerate(places, start=1):
        long = (own[0] if own else length) + random.gauss(0, 0.3)
        measures = {"center_x": x + random.gauss(0, 1), "center_y": y + random.gauss(0, 1)}
        measures |= {"length": long, "area": 10 * long}
        values |= {f"{measure}(pin_{number})": round(value, 1) for measure, value in measures.items()}
    return values


def keyed(values):
    return {of(*re.findall(r"\w+", term)): value for term, value in values.items()}


def facts(values):
    return "\n".join(
        f"{term[:-1]}, {value})" if "(" in term else f"{term}({value})" for term, value in values.items()
    )


def sample(name, values, **how):
    return values if isinstance(values, Sample) else Sample(name, keyed(values), facts=facts(values), **how)


class Lesson:
    """What is learned from these jars, of which the first `references` are marked ones.

    `bad` are jars by name. Only a `whole` lesson has examples, notes on rules and cross-validation.
    """

    def __init__(self, jars, text=PARTS, references=0, *, bad=None, whole=False, force=False, defects=None):
        given = loads(text)
        document = Document(given)
        samples = [sample(f"jar {n}", values, trusted=n < references) for n, values in enumerate(jars)]
        parts = {name: part for name, part in document.file.parts.items() if name not in (defects or ())}
        table = Table(replace(document.file, parts=parts), samples, 1000, 0, document.names, defects or {})
        self.odd, _ = screen(table)
        table = replace(table, samples=[each for each in samples if each.name not in self.odd])
        if whole or bad:
            bad = {Photo(name, Path(name)): sample(name, values) for name, values in (bad or {}).items()}
            photos = Photos(good=[Photo(each.name, Path(each.name)) for each in table.samples])
            photos.bad_examples = {
                each.name: Photo(each.photo, Path(each.photo)) for each in given.file.examples if each.photo
            }
            self.learned = write(Evidence(given, table, bad, len(self.odd)), photos, Path(), force=force)
            self.text, notes = self.learned.text, self.learned.notes
        else:
            findings = find(table)
            header = [f"# From {len(table.samples)} good photos."]
            self.text, notes = (
                document.text(document.rules_of(findings.conditions), {}, header),
                findings.notes,
            )
        self.rules = loads(self.text)
        self.notes = "\n".join(notes)

    def check(self, values):
        return self.rules.check(facts(values))

    def violated(self, values):
        result = self.check(values)
        assert result.verdict != "unknown", result.reason
        return {rule for violation in result.violations for rule in violation.rules}
