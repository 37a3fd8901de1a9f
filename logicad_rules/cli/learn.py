"""`logicad-rules learn`."""

import argparse
import os
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count, cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING

from logicad_rules import LoadError, LogicadError, Rules, load, loads
from logicad_rules.cli.measure import add_photo_arguments, find_photos, measure_each, tell
from logicad_rules.inspection.inputs import PHOTO_ENDINGS, Input
from logicad_rules.inspection.inspector import needing
from logicad_rules.language.diagnostics import Source, listing, printable
from logicad_rules.learning.catalogue import all_measures
from logicad_rules.learning.rejections import rejections
from logicad_rules.learning.relocating import relocated
from logicad_rules.learning.samples import Sample, Values, extremes
from logicad_rules.learning.writing import Manuscript
from logicad_rules.saving import save

if TYPE_CHECKING:
    from PIL.Image import Image

    from logicad_perception.parts import PartsObservation

# So many photos are measured a second time, disturbed.
_DISTURBED = 24


@dataclass(frozen=True)
class Learned:
    """The whole new rule file, for the old one's folder, and what to tell the user.

    The first note sums up. `complete` is false if some photo could not be read.
    """

    text: str
    notes: tuple[str, ...]
    complete: bool = True


@dataclass
class _Evidence:
    """The usable photos, with the facts of each, and the longer side of a photo in the file's units."""

    side: float
    samples: list[Sample] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    complete: bool = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit code: 0, or 2 for an error. An unreadable photo is one, but OUT is written from the rest."
    )
    add_photo_arguments(parser, "GOOD_PHOTO")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="OUT",
        help="the new rule file; if there is one by that name, a copy of it is kept",
    )


def run(arguments: argparse.Namespace) -> int:
    rules, output, references = load(arguments.rules), arguments.output, arguments.references
    _require_writable(output, rules)
    learned = learn_text(rules, arguments.photos, references)
    text = relocated(Source(rules.file.path, learned.text), output.parent, references)
    output.parent.mkdir(parents=True, exist_ok=True)
    copy = _save_with_copy(output, text.encode())
    summary, *notes = learned.notes
    for note in [*notes, *([f"what `{output}` held before is now in `{copy}`"] if copy else [])]:
        tell(f"note: {note}")
    command = ["--rules", str(output), *(["--references", str(references)] if references else [])]
    print(printable(f"{output}: {summary}"))
    print(printable(f"read it, and then run: logicad-rules check PHOTO... {shlex.join(command)}"))
    return 0 if learned.complete else 2


def _require_writable(output: Path, rules: Rules) -> None:
    if (output.exists() and not output.is_file()) or output.suffix.lower() in PHOTO_ENDINGS:
        raise LogicadError(f"`{output}` is no name for a rule file: give `-o` one such as `learned.logic`")
    if any(source.path.resolve() == output.resolve() for source in rules.file.sources[1:]):
        raise LogicadError(f"`{rules.file.path}` includes `{output}`: give `-o` another name")


def _save_with_copy(path: Path, content: bytes) -> Path | None:
    """Returns the copy that holds what the file had, if that was anything else."""
    copy = None
    if path.exists() and (old := path.read_bytes()) != content:
        names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        save(copy := next(name for name in names if not os.path.lexists(name)), old)
    save(path, content)
    return copy


def learn_text(rules: Rules, photos: Sequence[Path], references: Path | None) -> Learned:
    """Adds the rules that the good photos and the references obey. Folders count too."""
    with needing("learning rules", "vision"):
        from logicad_rules.learning.learner import learn

    manuscript = Manuscript(rules)
    evidence = _gather(rules, photos, references, manuscript.dropped)
    findings, used = learn(manuscript.file, evidence.samples, evidence.side)
    fresh = []
    settled: dict[str, list[str]] = defaultdict(list)
    for condition in findings.conditions:
        if rule := manuscript.rule_for(condition):
            settled[rule] += [condition.formula] * (" .. " in condition.formula)
        else:
            fresh.append(condition)
    text, added = manuscript.with_rules(fresh, used)
    try:
        learned = loads(text, rules.file.path)
    except LoadError as error:
        problem = error.diagnostics[0].message
        raise LogicadError(f"what the photos show does not fit `{rules.file.path}`: {problem}") from None
    # The new parts select what lies beyond all that the good photos show.
    none = "".join(f"\ncount({part}, 0)" for part in learned.file.parts if part not in manuscript.file.parts)
    good = {name: facts + none for name, facts in evidence.facts.items() if name not in findings.odd}
    notes = (
        f"learned {added} rule{'s' * (added != 1)} from {used} good photo{'s' * (used != 1)}",
        *evidence.notes,
        *findings.notes,
        *rejections(learned, good, manuscript.rules),
        *(f"your rule `{rule}` stands in place of {listing(own, 4)}" for rule, own in settled.items() if own),
    )
    return Learned(text, notes, evidence.complete)


def _gather(rules: Rules, paths: Sequence[Path], references: Path | None, dropped: set[str]) -> _Evidence:
    from logicad_perception.augmentation import DISTURBANCES
    from logicad_perception.image import load_photo
    from logicad_perception.parts import teach
    from logicad_rules.learning.learner import MEASURES

    file = rules.file
    entries = [
        each
        for each in all_measures(file)
        if (each.predicate in MEASURES or each in rules.measures) and dropped.isdisjoint(each.arguments)
    ]
    parts = teach(rules, references)
    marked = [each.path(references) for each in file.references if each.marks or each.marks_file]
    evidence = _Evidence(max(load_photo(marked[0]).size) * (file.millimetres_per_pixel or 1))
    given = find_photos(paths, evidence.notes.append)
    # The references are good photos too, and the only ones sure to show every kind.
    photos: dict[Path, Input] = {}
    for photo in [*given, *(Input(str(path), photo=path) for path in marked)]:
        photos.setdefault(Path(photo.name).resolve(), photo)
    disturbances = dict(enumerate(islice(cycle(DISTURBANCES), _DISTURBED)))

    def measure(number: int, photo: "Image") -> tuple["PartsObservation", str | None, Values]:
        name = disturbances.get(number)
        again = _values(parts.observe(DISTURBANCES[name](photo), entries)) if name else {}
        return parts.observe(photo, entries), name, again

    seen: dict[str, str] = {}
    repeats = []
    for name, outcome in measure_each(list(photos.values()), measure):
        if isinstance(outcome, LogicadError):
            evidence.notes.append(f"left out a photo: {outcome}")
            evidence.complete = False
        elif outcome[0].flaw:
            evidence.notes.append(f"left out `{name}`: {outcome[0].flaw}")
        elif seen.setdefault(outcome[0].facts, name) != name:
            repeats.append(name)
        else:
            is_reference = Path(name).resolve() in map(Path.resolve, marked)
            evidence.samples.append(Sample(name, _values(outcome[0]), is_reference, *outcome[1:]))
            evidence.facts[name] = outcome[0].facts
    if not any(photo.name in evidence.facts or photo.name in repeats for photo in given):
        raise LogicadError("; ".join(["no good photo is usable", *evidence.notes[:1]]))
    if repeats := [name for name in repeats if Path(name) not in marked]:
        evidence.notes.append(f"copies of another photo count once: {listing(repeats, 3)}")
    return evidence


def _values(observation: "PartsObservation") -> Values:
    values = {str(entry): value for entry, value in observation.values.items()}
    for part, found in observation.instances.items():
        values |= extremes(part, [each.area for each in found])
    return values
