"""A made-up product, as measures alone: a jar of jam with a lid and a label, anywhere on a belt."""

from logicad_rules import loads
from logicad_rules.learning.learner import learn
from logicad_rules.learning.samples import Sample
from logicad_rules.learning.writing import Manuscript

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


class Lesson:
    """What is learned from these jars, of which the first `references` are marked ones."""

    def __init__(self, jars, text=PARTS, references=0):
        given = loads(text)
        samples = [Sample(f"jar {number}", values, number < references) for number, values in enumerate(jars)]
        manuscript = Manuscript(given)
        self.findings, photos = learn(manuscript.file, samples, 1000)
        fresh = [each for each in self.findings.conditions if not manuscript.rule_for(each)]
        self.text, _ = manuscript.with_rules(fresh, photos)
        self.rules = loads(self.text)
        self.notes = "\n".join(self.findings.notes)

    def check(self, values):
        return self.rules.check(
            f"{term[:-1]}, {value})" if "(" in term else f"{term}({value})" for term, value in values.items()
        )

    def violated(self, values):
        result = self.check(values)
        assert result.verdict != "unknown", result.reason
        return {rule for violation in result.violations for rule in violation.rules}
