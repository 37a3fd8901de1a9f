"""A labelled data set, checked and scored."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from importlib import import_module
from pathlib import Path

from logicad_rules import LogicadError
from logicad_rules.errors import needing
from logicad_rules.evaluation.labels import Label, for_testing, label_of
from logicad_rules.evaluation.scores import Figures, Trial, figures, perception_notes
from logicad_rules.inspection.batch import inspect_all, with_progress
from logicad_rules.inspection.fingerprint import reference_files
from logicad_rules.inspection.inputs import Input, Inputs
from logicad_rules.inspection.inspector import Inspector


def evaluate(
    inspector: Inspector,
    dataset: Path,
    good: Collection[str],
    detections: Callable[[Path], object] | None = None,
) -> Figures:
    """`good` are the names of the folders that hold good products."""
    found = Inputs([dataset], paired=bool(inspector.perception.external), detections=detections)
    labelled, notes = _labelled(found, dataset, good)
    labels, inputs = zip(*labelled, strict=True)
    classes = {label.good for label in labels if label}
    if len(classes) == 2:
        # Now, and not after an hour of checking.
        with needing("working out AUROC", "vlm"):
            import_module("sklearn.metrics")
    elif classes == {False}:
        notes.append("no product is labelled good: name their folder `good`, or give `--good NAME`")
    notes += _seen_before(inputs, inspector)

    with closing(with_progress(inspect_all(inspector, inputs), lambda: len(inputs))) as inspections:
        trials = list(map(Trial, labels, inspections))
    scores = figures(trials, [rule.name for rule in inspector.rules.file.rules])
    if len(scores["errors"]) == len(trials):
        raise LogicadError("nothing could be checked; `{input}`: {reason}".format_map(scores["errors"][0]))
    judged = next(each for label, each in trials if label and each.verdict != "error")
    return scores | {
        "notes": [*notes, *perception_notes(trials)],
        "rules_sha256": judged.rules_sha256,
        "setup_sha256": judged.setup_sha256,
    }


def _labelled(
    inputs: Iterable[Input], dataset: Path, good: Collection[str]
) -> tuple[list[tuple[Label | None, Input]], list[str]]:
    if not dataset.exists():
        raise LogicadError(f"there is no data set at `{dataset}`")
    found = [(label_of(each.name, dataset, good), each) for each in inputs]
    for label, each in found:
        if label is None and each.error is None:
            raise LogicadError(
                f"`{each.name}` has no label: its path or id needs a folder, such as `good/` or `bad/`"
            )
    chosen, notes = for_testing([label for label, each in found if label and each.error is None])
    return [
        (None if each.error else label, each) for label, each in found if each.error or label in chosen
    ], notes


def _seen_before(inputs: Sequence[Input], inspector: Inspector) -> Iterator[str]:
    shown = [path for _, path in reference_files(inspector.rules.file, inspector.references)]
    references = {path.resolve() for path in (*shown, inspector.model.good_photo) if path}
    for each in inputs:
        if isinstance(each.photo, Path) and each.photo.resolve() in references:
            yield f"`{each.name}` is a reference too, which flatters the figures"
