"""`logicad-rules eval`."""

import argparse
import json
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from importlib import import_module
from pathlib import Path

from logicad_rules import LogicadError, load
from logicad_rules.cli.check import add_rule_options
from logicad_rules.cli.model_options import add_model_options, model_settings
from logicad_rules.evaluation.labels import GOOD, Label, for_testing, label_of
from logicad_rules.evaluation.scores import Trial, figures, perception_notes
from logicad_rules.evaluation.tables import as_text
from logicad_rules.inspection.batch import inspect_all, with_progress
from logicad_rules.inspection.inputs import Input, find_inputs
from logicad_rules.inspection.inspector import Inspector, Options, needing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit code: 0, or 2 if any input could not be checked."
    parser.add_argument(
        "dataset",
        type=Path,
        metavar="DATASET",
        help="one product of MVTec LOCO or AD, a folder of good and bad folders, or a .jsonl file",
    )
    add_rule_options(parser)
    parser.add_argument(
        "--good",
        action="append",
        type=str.casefold,
        default=list(GOOD),
        metavar="NAME",
        help=f"a name of folders that hold good products, besides {', '.join(GOOD)}",
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> int:
    rules = load(arguments.rules)
    inspector = Inspector(rules, Options(references=arguments.references, model=model_settings(arguments)))
    labelled, notes = _labelled(arguments.dataset, arguments.good)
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
    scores = figures(trials, [rule.name for rule in rules.file.rules])
    if len(scores["errors"]) == len(trials):
        raise LogicadError("nothing could be checked; `{input}`: {reason}".format_map(scores["errors"][0]))
    scores |= {"notes": [*notes, *perception_notes(trials)], "rules_sha256": rules.sha256}
    sys.stdout.write(as_text(scores) if arguments.format == "text" else json.dumps(scores, indent=2) + "\n")
    return 2 if scores["errors"] else 0


def _labelled(dataset: Path, good: Collection[str]) -> tuple[list[tuple[Label | None, Input]], list[str]]:
    if not dataset.exists():
        raise LogicadError(f"there is no data set at `{dataset}`")
    found = [(label_of(each.name, dataset, good), each) for each in find_inputs([dataset])]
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
    options = inspector.options
    shown = [each.path(options.references) for each in inspector.rules.file.references]
    references = {path.resolve() for path in (*shown, options.model.good_photo) if path}
    for each in inputs:
        if isinstance(each.photo, Path) and each.photo.resolve() in references:
            yield f"`{each.name}` is a reference too, which flatters the figures"
