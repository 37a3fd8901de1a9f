"""Each product's marks, and its photos to learn from and to test on."""

import re
from pathlib import Path
from typing import NamedTuple

from logicad_rules.engine.loading import locate
from tests.real_products import data_folder, folder_of, photos_in


class Split(NamedTuple):
    """`edited` are good test photos with a defect drawn in, or with a harmless change in `good`."""

    marks: str
    folder: Path
    learn: list[Path]
    good: list[Path]
    bad: list[Path]
    edited: list[Path]


def splits():
    found = {}
    for folder in sorted((data_folder() / "products").iterdir()):
        tests = photos_in(folder / "test")
        good = [path for path in tests if path.parent.name == "good"]
        marks = (folder / "marks.logic").read_text(encoding="utf-8")
        bad = [path for path in tests if path not in good]
        found[folder.name] = Split(marks, folder, photos_in(folder / "train"), good, bad, [])
    juice, screws = folder_of("juice_bottle"), folder_of("screws_block")
    # The original of the screws' edits is among the three that are kept for testing.
    blocks = photos_in(screws / "good")
    for name, folder, learn, good, bad in (
        ("juice_bottle", juice, photos_in(juice / "train"), photos_in(juice / "validation"), "test"),
        ("screws_block", screws, sorted({*blocks} - {*blocks[1::5]}), blocks[1::5], "missing_screw"),
    ):
        edited = photos_in(data_folder() / "edited" / name)
        found[name] = Split(marks_of(name), folder, learn, good, photos_in(folder / bad), edited)
    return found


def marks_of(product):
    """A bundled rule set's parts and references, and nothing else of it."""
    text = locate(f"measured/{product}").read_text(encoding="utf-8")
    return "".join(re.findall(r"^(?:sort|part|reference) .*\n(?: +.*\n)*", text, re.M))


def part_at_fault(edit):
    """A pattern for the rules that name the part which an edited photo's folder is about."""
    name, product = edit.parent.name, edit.parent.parent.name
    if product == "screws_block":
        beside_screws = name in ("big_stain", "extra_hole", "hand", "loose_wire", "split_wood")
        return "product_looks|closed" if beside_screws else "screw"
    on_the_juice = name in ("black_glove", "crack", "hand", "mould")
    return "juice" if on_the_juice else name.partition("_")[0]
