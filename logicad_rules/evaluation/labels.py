"""What a product's path or id says of it, and which products of a data set are for testing."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from logicad_rules.errors import LogicadError
from logicad_rules.language.diagnostics import listing

GOOD = ("good", "ok", "normal", "pass")

_BAD = ("bad", "ng", "nok", "anomalous", "anomaly", "abnormal", "defect", "defective", "fail")
_SPLITS = {"train": "train", "validation": "validation", "val": "validation", "test": "test"}


class Label(NamedTuple):
    """As in `juice_bottle/test/logical_anomalies`. A `product` is known only where there is a `split`."""

    product: str
    split: str | None
    folder: str
    good: bool


def label_of(name: str, dataset: Path, good: Collection[str]) -> Label | None:
    """Folders above the data set say nothing: `/mnt/good/photos/bad/1.png` is bad."""
    inside = Path(name).is_relative_to(dataset) and Path(name) != dataset
    *folders, file = re.split(r"[/\\]", str(Path(name).relative_to(dataset)) if inside else name)
    product, split = "", None
    for index, folder in enumerate(folders):
        if folder.casefold() in _SPLITS:
            product, split, folders = (
                "/".join(folders[:index]),
                _SPLITS[folder.casefold()],
                folders[index + 1 :],
            )
            break
    words = (*good, *_BAD)
    own = dataset.resolve()
    # The data set may itself be one class's folder.
    if inside and (own.name.casefold() in words or (not folders and own.parent.name == "test")):
        folders = folders if any(each.casefold() in words for each in folders) else [own.name, *folders]
    if not folders:
        folders = [word for word in re.findall(r"^[^\W\d_]+", file) if word.casefold() in words]
    if not folders:
        return None
    telling = next((each.casefold() for each in folders if each.casefold() in words), None)
    return Label(product, split, "/".join(folders), telling in good)


def for_testing(labels: Sequence[Label]) -> tuple[set[Label], list[str]]:
    """The labels to score, and notes on the choice. Training photos would flatter the rules."""
    products = sorted({label.product for label in labels if label.split})
    if len(products) > 1:
        raise LogicadError(f"the data set holds several products ({listing(products)}): name one's folder")
    chosen = {label for label in labels if label.split == "test"}
    if not chosen:
        return set(labels), []
    notes = []
    chosen |= {label for label in labels if label.split is None}
    if not any(label.good for label in chosen):
        stand_ins = {label for label in labels if label.split == "validation" and label.good}
        chosen |= stand_ins
        notes += ["there is no `test/good`, so `validation/good` stands in"] if stand_ins else []
    if others := [label.split or "" for label in labels if label not in chosen]:
        notes.append(f"left out {len(others)} under {listing(sorted(set(others)))}")
    return chosen, notes
