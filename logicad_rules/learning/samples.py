"""The measures of good photos, as a table."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from statistics import median

from logicad_rules.language.declarations import Part
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.learning.terms import Range, Term, Value, Values, of

# With fewer photos, Student's t makes a limit so wide that it says nothing.
FEWEST = 5
# The chance that some limit rejects a new good product, and that a coincidence is taken for a rule.
RISK = 0.01


@dataclass(frozen=True)
class Sample:
    """One photo's measures in their likeliest reading, with its other `readings` and its `facts`.

    A photo is odd at `tolerance` times the distance that the others allow, and never if it is `trusted`.
    `augmented` are the measures of a copy with that `augmentation`. A good photo is measured as if it were
    new, and `checked` are the facts of an example as `check` finds them, with itself among the good photos.
    """

    name: str
    values: Values
    trusted: bool = False
    augmentation: str | None = None
    augmented: Values = field(default_factory=dict)
    readings: Sequence[Values] = ()
    facts: str = ""
    tolerance: float = 1
    checked: str = ""


@dataclass(frozen=True)
class Table:
    """`side` is the photo's longer side in the file's units. Up to `exceptions` photos may be called odd.

    `familiar` are the names of rules that were learned before. `defects` are the parts that only bad
    references mark, each with its least marked area; `file` lacks them.
    """

    file: RuleFile
    samples: Sequence[Sample]
    side: float
    exceptions: int = 0
    familiar: Collection[str] = ()
    defects: Mapping[str, float] = field(default_factory=dict)

    def column(self, measure: str, *arguments: str) -> list[Value]:
        """The values of the photos on which the measure is defined."""
        term = of(measure, *arguments)
        return [sample.values[term] for sample in self.samples if term in sample.values]

    def typical(self, term: Term) -> float:
        """The median of the values other than 0."""
        return median([value for sample in self.samples if (value := term.number(sample.values))] or [0])

    def usual(self, measure: str, *arguments: str) -> Value | None:
        """The value of all trusted photos, and of all others but for the exceptions, if there is one."""
        for value, photos in Counter(self.column(measure, *arguments)).most_common(1):
            if photos >= len(self.samples) - self.exceptions and self.trusted(measure, *arguments) <= {value}:
                return value
        return None

    def trusted(self, measure: str, *arguments: str) -> set[Value]:
        term = of(measure, *arguments)
        return {each.values[term] for each in self.samples if each.trusted and term in each.values}

    @cached_property
    def parts(self) -> Sequence[Part]:
        """Those that some photo shows and that are not noisy, the largest first."""
        areas = {name: sum(map(float, self.column("area", name))) for name in self.file.parts}
        shown = [
            self.file.parts[name] for name in sorted(areas, key=lambda name: -areas[name]) if areas[name]
        ]
        return [part for part in shown if not self.is_noisy(part)]

    @cached_property
    def is_located(self) -> bool:
        """Whether places are in the product's own frame, and not in the photo's."""
        return bool(self.column("product_x"))

    def looking_usual(self, part: str) -> set[str]:
        """The photos on which the part looks no stranger than on most, if appearance is measured."""
        names = {sample.name for sample in self.samples}
        for measure in ("unlike", "missing"):
            scores = sorted(map(float, self.column(measure, part)))
            most = scores[len(scores) * 4 // 5] if scores else -inf
            names &= {
                each.name for each in self.samples if (of(measure, part).number(each.values) or inf) < most
            }
        return names

    def wavering(self, term: Term) -> list[Sample]:
        """The photos on which a count is in doubt, or changes when the photo is augmented."""
        return [
            sample
            for sample in self.samples
            if {term.number(each) for each in (sample.augmented, *sample.readings) if each}
            - {term.number(sample.values)}
        ]

    def is_noisy(self, part: Part) -> bool:
        """Whether its count varies for the detector's sake. Then no more than its area is worth a limit."""
        return (
            len(set(self.column("count", part.name))) > 1 and len(self.wavering(of("count", part.name))) > 1
        )

    def is_single(self, part: Part) -> bool:
        """Whether there is never more than one."""
        return not part.bulk and set(self.column("count", part.name)) <= {0, 1}

    def is_always_there(self, part: Part) -> bool:
        return len(self.column("top_edge", part.name)) == len(self.samples)

    def presence(self, parts: Iterable[str]) -> tuple[Range, ...]:
        """When a limit on these parts applies, so that a wrong count breaks one rule and not a dozen."""
        guards = []
        for name in dict.fromkeys(parts):
            if not self.file.parts[name].bulk:
                count, (*seen,) = of("count", name), set(map(int, self.column("count", name))) - {0}
                guards.append(Range(count, seen[0], seen[0]) if len(seen) == 1 else Range(count, 1))
        return tuple(guards)

    def lineage(self, part: Part) -> list[str]:
        """The part, and those that it is selected from."""
        whole = part.selection and self.file.parts.get(part.selection.of)
        return [part.name, *(self.lineage(whole) if whole else ())]

    def are_apart(self, one: Part, other: Part) -> bool:
        """Whether neither is a selection of the other, which would tie their measures by definition."""
        return one.name not in self.lineage(other) and other.name not in self.lineage(one)

    def variable(self, name: str) -> str:
        """A name for a bound variable that hides no word of the file."""
        words = self.file.vocabulary
        return self.variable(f"each_{name}") if words.spelling(name) or words.predicate(name) else name
