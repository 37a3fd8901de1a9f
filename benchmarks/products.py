"""The measured rule sets with the photos of their benchmarks, and the rules that name each defect."""

import os
from pathlib import Path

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
