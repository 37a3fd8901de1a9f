"""Learning a rule file: choose the photos, teach and measure, find the limits, validate them and write."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from logicad_rules import LoadError, LogicadError, Rules, Verdict, loads
from logicad_rules.errors import needing
from logicad_rules.language.diagnostics import listing
from logicad_rules.language.words import normalise
from logicad_rules.learning.changes import changes
from logicad_rules.learning.document import Document, free_name
from logicad_rules.learning.findings import Condition, counted
from logicad_rules.learning.paths import quoted_path
from logicad_rules.learning.samples import FEWEST, Sample
from logicad_rules.learning.terms import Range

with needing("learning rules", "vision"):
    from logicad_rules.learning.appearance import KNOWN_DEFECTS
    from logicad_rules.learning.evidence import Evidence, gather
    from logicad_rules.learning.instances import MOST_PLACED
    from logicad_rules.learning.learner import find
    from logicad_rules.learning.measuring import PartSource
    from logicad_rules.learning.photos import Photo, Photos, choose_photos
    from logicad_rules.learning.tightening import choose_sides, tightened
    from logicad_rules.learning.validation import cross_validate, false_rejects, judge, rejections


@dataclass(frozen=True)
class Learned:
    """The whole new rule file, for the old one's folder, and what to tell the user.

    The first note sums up. `changes` are those to earlier learned rules, loosenings first. `escapes` are the
    bad photos that still pass. `complete` is false if some photo could not be read.
    """

    text: str
    notes: tuple[str, ...]
    changes: tuple[str, ...] = ()
    escapes: tuple[str, ...] = ()
    complete: bool = True


def learn(
    rules: Rules,
    photos: Sequence[Path],
    *,
    bad: Sequence[Path] = (),
    good: Sequence[Path] = (),
    references: Path | None = None,
    detector: Callable[[Any], object] | None = None,
    detections: Callable[[Path], object] | None = None,
    force: bool = False,
) -> Learned:
    """Adds the rules that good `photos` obey, together with those that the file lists. Folders count too.

    `bad` photos tighten the limits, and `good` ones are never left out as odd; both become examples. Without
    `force` it refuses if a bad example would pass, or if a reference seems to lack marks.

    Parts are taught from the references, unless a `detector` gives them for each picture, as for `Inspector`,
    or `detections` gives them for each photo's path.
    """
    chosen = choose_photos(rules.file, photos, bad, good, references)
    if not (force or rules.file.good) and 2 * len(chosen.good) < (before := Document(rules).photos):
        raise LogicadError(
            f"`{rules.file.path}` was learned from {before} photos that it does not list: give them again "
            "along with the new ones, or give `force=` to learn from so few"
        )
    overruled = [name for name, photo in chosen.bad_examples.items() if photo in chosen.good]
    if overruled and not force:
        raise LogicadError(
            f"nothing was written, as these bad examples are given as good: {listing(overruled)}; "
            "if they are good after all, give `force=`"
        )
    evidence = gather(rules, chosen, PartSource(references, detector, detections), force=force)
    return write(evidence, chosen, references or rules.file.path.parent, force=force)


def write(evidence: Evidence, photos: Photos, folder: Path, *, force: bool) -> Learned:
    """All of learning that needs no pixels. The paths of examples start from `folder`."""
    old, table, named_bad, odd = evidence
    bad = {photo: sample for photo, sample in named_bad.items() if photo not in photos.good}
    counts = {part: max(map(int, table.column("count", part)), default=0) for part in old.quantified}
    document = Document(old, {part: max(2, min(count, MOST_PLACED)) for part, count in counts.items()})

    def load(text: str) -> Rules:
        try:
            return loads(text, old.file.path)
        except LoadError as error:
            problem = error.diagnostics[0].message
            raise LogicadError(f"what the photos show does not fit `{old.file.path}`: {problem}") from None

    def draft(conditions: Sequence[Condition]) -> Rules:
        return load(document.draft(document.rules_of(conditions)))

    def passing_limits(conditions: Sequence[Condition]) -> list[Sample]:
        """The bad photos that only their own match as a known defect could reject."""
        if not bad:
            return []
        limits = draft([each for each in conditions if not _is_of_known_defect(each)])
        return [each for each in bad.values() if _passes(limits, each)]

    findings = find(table)
    passing = passing_limits(findings.conditions)
    sides = choose_sides(table, findings.conditions, passing, lambda each: bool(document.rules_of([each])))
    conditions = tightened(table, findings.conditions, sides)
    rules, trial = document.rules_of(conditions), draft(conditions)
    replaced = [
        f"your rule `{rule}` stands in for {listing(limits, 4)}, as far as it goes"
        for rule, limits in document.user_rules.replaced.items()
    ]
    if not force:
        examples = {name: named_bad[each] for name, each in photos.bad_examples.items() if each in named_bad}
        _require_no_new_escape(old, trial, examples)

    rate = false_rejects(
        cross_validate(table, lambda fold: draft(tightened(fold, find(fold).conditions, sides))).values()
    )
    summary = f"learned {counted(len(rules), 'rule')} from {counted(len(table.samples), 'good photo')}"
    header = [f"# From {counted(len(table.samples), 'good photo')}.", f"# {rate[0].upper()}{rate[1:]}."]
    if odd:
        header.append(f"# That does not count {counted(odd, 'photo')} left out as unlike the rest.")
    if len(table.samples) < FEWEST:
        header.append("# That is too few for anything but counts: wrong kinds, sizes and places pass.")
    good = {
        photo: replace(sample, facts=sample.checked or sample.facts)
        for photo, sample in zip(photos.good, table.samples, strict=True)
        if photo in photos.good_examples.values()
        or (photo in photos.corrections and (sample.trusted or not _passes(old, sample)))
    }
    text = document.text(rules, dict(_examples(document, trial, photos, good, bad, folder)), header)
    new = load(text)
    escapes = [each.name for each in bad.values() if _passes(new, each)]
    notes = [f"{summary}; {rate}", *photos.notes, *findings.notes]
    notes += [*rejections(new, table.samples, document.user_rules.names), *replaced]
    faint = [each.name for each in passing_limits(conditions) if each.name not in escapes]
    marking = "add such a photo as a `reference`, with a box around its defect as a new `bulk` part"
    if faint:
        notes.append(
            f"no limit tells {listing(faint)} from the good photos, so the oddest spot of each is taken for "
            f"its defect: if `check --overlay` shows another spot than the defect, {marking}, and learn again"
        )
    if escapes:
        notes.append(f"no limit tells {listing(escapes)} from the good photos: {marking}, and learn again")
    changed = changes(old, document.learned, new, rules) if document.learned else []
    return Learned(text, tuple(notes), tuple(changed), tuple(escapes), photos.complete)


def _passes(rules: Rules, sample: Sample) -> bool:
    return judge(rules, sample)[0] is Verdict.NORMAL


def _is_of_known_defect(condition: Condition) -> bool:
    """A bad photo always matches itself, which says nothing of where others like it would lie."""
    formula = condition.formula
    return isinstance(formula, Range) and formula.term.operands[0].measure in KNOWN_DEFECTS


def _require_no_new_escape(old: Rules, new: Rules, photos: Mapping[str, Sample]) -> None:
    """A photo's measures depend on the good photos, so only its example tells how it was judged before."""
    examples = dict(photos)
    for example in old.file.examples:
        sample = Sample(example.name, {}, facts=example.facts or "")
        if example.facts and example.verdict == Verdict.ANOMALOUS and not _passes(old, sample):
            examples[example.name] = sample
    if names := [name for name, sample in examples.items() if _passes(new, sample)]:
        raise LogicadError(
            f"nothing was written, as these bad examples would now pass: {listing(names)}; "
            "see whether the new photos are all good, or give `force=`"
        )


def _examples(
    document: Document,
    rules: Rules,
    photos: Photos,
    good: Mapping[Photo, Sample],
    bad: Mapping[Photo, Sample],
    folder: Path,
) -> Iterator[tuple[str, str]]:
    """A name and the rest of the line, for each photo that is judged rightly, unless the user wrote one."""
    names = {photo: name for name, photo in (photos.good_examples | photos.bad_examples).items()}
    users = {each.name for each in document.user_examples}
    taken = {normalise(name) for name in users}
    for photo, sample in {**bad, **good}.items():
        verdict, violated = judge(rules, sample)
        if (verdict is Verdict.NORMAL) == (photo in good) and names.get(photo) not in users:
            stem = re.sub(r"\W+", "_", photo.path.stem, flags=re.ASCII)
            name = free_name(f"{'good' if photo in good else 'bad'}_{stem}", taken)
            expected = (
                f"violates {', '.join(violated)}" if violated else "passes" if photo in good else "unknown"
            )
            yield name, f"{expected}: photo {quoted_path(photo.path, folder)}"
