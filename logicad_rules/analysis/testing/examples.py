"""Whether an example gets its verdict, and violates exactly its rules."""

from collections.abc import Callable, Collection
from pathlib import Path

from logicad_rules.analysis.testing.outcome import Outcome, Status
from logicad_rules.engine.result import Result, Verdict
from logicad_rules.engine.rules import Rules
from logicad_rules.errors import LogicadError, reason_of
from logicad_rules.facts.scene import GAP
from logicad_rules.language.declarations import Example
from logicad_rules.language.diagnostics import listing

# Judges a photo. The engine sees no pixels, so whoever runs the tests supplies it.
PhotoCheck = Callable[[Path], Result]


def run_example(
    rules: Rules,
    example: Example,
    seconds: float,
    check_photo: PhotoCheck | None = None,
    references: Path | None = None,
) -> Outcome:
    """A photo is skipped without `check_photo`. It lies under `references`, or else beside its rule file."""
    try:
        if (photo := example.path(references)) is None:
            if typos := _typos(rules, example):
                return Outcome(Status.FAILED, (*typos, "such a line is left out, so this is surely a typo"))
            result = rules.check(example.facts or "", timeout=seconds)
        elif check_photo is None:
            return Outcome(Status.SKIPPED, ("it needs a photo",))
        elif photo.is_file():
            result = check_photo(photo)
        else:
            raise LogicadError(f"there is no photo `{photo}`; name the folder of the photos, or skip them")
    except LogicadError as error:
        return Outcome(Status.ERROR, (reason_of(error),))
    return _compare(example, result)


def reasons(result: Result) -> tuple[str, ...]:
    """Why a scene did not pass."""
    refuted = [f"{listing(each.rules)} because {' and '.join(each.facts)}" for each in result.violations[:8]]
    return tuple(refuted or filter(None, [result.reason]))


def _typos(rules: Rules, example: Example) -> list[str]:
    gaps = rules.scene(example.facts or "").gaps if example.verdict != Verdict.UNKNOWN else []
    return [gap.reason for gap in gaps if gap.text and not gap.text.startswith(GAP)]


def _compare(example: Example, result: Result) -> Outcome:
    if result.verdict is Verdict.ERROR or result.gave_up:
        return Outcome(Status.UNDECIDED if result.gave_up else Status.ERROR, reasons(result))
    if result.verdict == example.verdict and set(result.violated) == set(example.violates):
        return Outcome(Status.PASSED)
    expected, found = _verdict(example.verdict, example.violates), _verdict(result.verdict, result.violated)
    notes = (f"the example says that it {expected}, but it {found}", *reasons(result))
    if example.photo is None:
        return Outcome(Status.FAILED, notes)
    return Outcome(Status.FAILED, (*notes, "the photo's facts:"), result.facts)


def _verdict(verdict: str, names: Collection[str]) -> str:
    if verdict == Verdict.ANOMALOUS:
        return f"violates {listing(names, 20)}"
    return "passes" if verdict == Verdict.NORMAL else "is unknown"
