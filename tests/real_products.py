"""The bundled measured rule sets with their real photos, and the rules that name each defect."""

import csv
import os
from functools import cache, partial
from pathlib import Path

from logicad_perception.augmentation import compressed, halved, lit, moved
from logicad_perception.image import load_photo
from logicad_perception.parts import teach
from logicad_rules import load
from logicad_rules.threads import in_order

FOLDERS = {
    "juice_bottle": "mvtec_loco/juice_bottle",
    "screws_block": "screws_block",
    "pushpins": "mvtec_loco/pushpins",
    "breakfast_box": "mvtec_loco_pairs/breakfast_box",
    "screw_bag": "mvtec_loco_pairs/screw_bag",
    "splicing_connectors": "mvtec_loco_pairs/splicing_connectors",
}

FITTING = {
    "empty_bottle": {"has_juice"},
    "wrong_fill_level_not_enough": {"fill_level"},
    "wrong_fill_level_too_much": {"fill_level"},
    "wrong_juice_type": {"icon_matches_juice"},
    "missing_top_label": {"has_label"},
    "missing_bottom_label": {"has_strip"},
    "missing_fruit_icon": {"has_icon"},
    "misplaced_fruit_icon": {"icon_centred"},
    "misplaced_label_top": {"label_in_place"},
    "misplaced_label_bottom": {"strip_in_place"},
    "swapped_labels": {"label_in_place", "strip_in_place"},
    "1_additional_pushpin": {"one_pin_per_compartment"},
    "missing_pushpin": {"one_pin_per_compartment"},
    "missing_screw": {"one_screw_per_corner"},
    "compartments_swapped": {"fruit_on_the_left", "cereal_above_mix"},
    "missing_almonds": {"has_almonds"},
    "two_long_screws": {"one_long_screw", "one_short_screw"},
    "screw_too_long": {"no_other_screw", "one_long_screw", "one_short_screw"},
    "cable_cut": {"one_cable", "even_cable"},
}


def data_folder():
    if "LOGICAD_DATA" not in os.environ:
        raise SystemExit("set LOGICAD_DATA to the folder of the data sets")
    return Path(os.environ["LOGICAD_DATA"])


def folder_of(product):
    return data_folder() / FOLDERS[product]


def photos_in(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix in (".png", ".jpg"))


DISTURBANCES = {
    "25 % darker": partial(lit, factor=0.75),
    "25 % brighter": partial(lit, factor=1.25),
    "shifted 3 %": partial(moved, shift=0.03),
    "shifted -3 %": partial(moved, shift=-0.03),
    "turned 2°": partial(moved, degrees=2),
    "turned -2°": partial(moved, degrees=-2),
    "half size": halved,
    "JPEG 70": compressed,
}


@cache
def defects():
    with (data_folder() / "defects.csv").open(encoding="utf-8") as file:
        labels = {data_folder() / row["path"]: row["defects"] for row in csv.DictReader(file)}
    for path in photos_in(folder_of("screws_block")):
        labels[path] = path.parent.name.removeprefix("good")
    return {path: [defect for defect in label.split(";") if defect] for path, label in labels.items()}


def labelled(folder):
    return tuple(path for path in photos_in(folder) if path in defects())


@cache
def results(product, photos, disturbance=None, fp32=False):
    rules = load(f"measured/{product}")
    parts = teach(rules, folder_of(product), fp32=fp32)

    def check(path):
        photo = load_photo(path)
        return rules.check(parts.observe(DISTURBANCES[disturbance](photo) if disturbance else photo).facts)

    return dict(zip(photos, in_order(check, photos, 3), strict=True))


def violated(result):
    return {rule for violation in result.violations for rule in violation.rules}


def fits(path, result):
    """Each labelled defect is named by a rule that fits it. For screws, so are exactly the empty corners."""
    if defects()[path] == ["missing_screw"]:
        corners = zip(("1_1", "1_2", "2_1", "2_2"), path.stem[-4:], strict=True)
        empty = {f"count_in(screw, corner_{corner}, 0)" for corner, present in corners if present == "0"}
        return empty == {fact for each in result.violations for fact in each.facts if "count_in" in fact}
    return all(violated(result) & FITTING[defect] for defect in defects()[path])
