"""The measures of good photos, as a table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from logicad_rules.language.declarations import Part
from logicad_rules.language.rule_file import RuleFile

Value = bool | int | float | str
Values = Mapping[str, Value]

# With fewer photos, Student's t makes a limit so wide that it says nothing.
FEWEST = 5
# The chance that some limit rejects a new good product, and that a coincidence is taken for a rule.
RISK = 0.01
# The areas of a part's least and greatest instance. Samples have them, though they are no measures of rules.
SMALLEST, LARGEST = "smallest", "largest"


def extremes(part: str, areas: Sequence[float]) -> Values:
    return {f"{SMALLEST}({part})": min(areas), f"{LARGEST}({part})": max(areas)} if areas else {}


@dataclass(frozen=True)
class Sample:
    """A good photo's measures, by terms such as `area(juice)`, and those of a disturbed copy of the photo."""

    name: str
    values: Values
    is_reference: bool = False
    disturbance: str | None = None
    disturbed: Values = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    """`side` is the photo's longer side in the file's units. Up to `exceptions` photos may be called odd."""

    file: RuleFile
    samples: Sequence[Sample]
    side: float
    exceptions: int = 0

    def column(self, term: str) -> list[Value]:
        """The values of the photos on which the term is defined."""
        return [sample.values[term] for sample in self.samples if term in sample.values]

    def usual(self, term: str) -> Value | None:
        """The value of all references, and of all photos but for the exceptions, if there is one."""
        for value, photos in Counter(self.column(term)).most_common(1):
            if photos >= len(self.samples) - self.exceptions and self.on_references(term) <= {value}:
                return value
        return None

    def on_references(self, term: str) -> set[Value]:
        return {each.values[term] for each in self.samples if each.is_reference and term in each.values}

    @cached_property
    def parts(self) -> Sequence[Part]:
        """Those that some photo shows, the largest first."""
        areas = {name: sum(map(float, self.column(f"area({name})"))) for name in self.file.parts}
        return [self.file.parts[name] for name in sorted(areas, key=lambda name: -areas[name]) if areas[name]]

    def is_single(self, part: Part) -> bool:
        """Whether there is never more than one."""
        return not part.bulk and set(self.column(f"count({part.name})")) <= {0, 1}

    def is_always_there(self, part: Part) -> bool:
        return len(self.column(f"top_edge({part.name})")) == len(self.samples)

    def presence(self, name: str) -> list[str]:
        """When a limit on the part applies, so that a wrong count breaks one rule and not a dozen."""
        part, count = self.file.parts[name], f"count({name})"
        if part.bulk:
            return []
        counts = set(self.column(count)) - {0}
        return [f"{count} = {counts.pop()}" if len(counts) == 1 else f"{count} >= 1"]

    def lineage(self, part: Part) -> list[str]:
        """The part, and those that it is selected from."""
        whole = part.selection and self.file.parts.get(part.selection.of)
        return [part.name, *(self.lineage(whole) if whole else ())]

    def are_apart(self, one: Part, other: Part) -> bool:
        """Whether neither is a selection of the other, which would tie their measures by definition."""
        return one.name not in self.lineage(other) and other.name not in self.lineage(one)
