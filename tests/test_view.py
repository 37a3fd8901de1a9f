import csv
import json
import pickle
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from logicad_rules import Inspector, loads
from logicad_rules.report.attachments import attach
from logicad_rules.report.html import HtmlReport
from logicad_rules.report.records import CSV_COLUMNS, CSV_HEADER, csv_line
from logicad_rules.report.text import TextReport
from tests.results import box, corners, inspected, square

PARTS = """
sort flavour: cherry, orange
part mouth
part juice: flavour
part icon: flavour
part battery
part legs
zone corner grid 2 by 2 at 0, 0, 1000, 900
scale 10 px = 1 mm
allow foreign
"""
LEVEL = PARTS + 'rule level "It is full": top_edge(juice) - center_y(mouth) in 15 .. 20'
LOW = "count(juice, 1); count(mouth, 1); center_y(mouth, 10); top_edge(juice, 42)"
CAP = "part cap\nrule capped: count(cap) = 1"


@pytest.mark.parametrize(
    ("rule", "facts", "summary"),
    [
        ("count(icon) = 1", "count(icon, 0)", "the icon is missing"),
        ("count(juice) = 1 -> count(icon) = 1", "count(juice, 1); count(icon, 0)", "the icon is missing"),
        ("width(icon) <= 3", "count(icon, 0)", "the icon is missing"),
        ("count(legs) in 1 .. 2", "count(legs, 0)", "the legs are missing"),
        ("top_edge(legs) <= 1", "top_edge(legs, 2)", "the top of the legs is 1 mm too low"),
        ("count(battery) = 4", "count(battery, 3)", "1 battery is missing"),
        ("count(battery) = 4", "count(battery, 2)", "2 batteries are missing"),
        ("count(battery) <= 4", "count(battery, 5)", "there is 1 battery too many"),
        (
            "count_in(battery, corner_2_1) = 1",
            "count_in(battery, corner_2_1, 0)",
            "1 battery is missing from the corner in row 2, column 1",
        ),
        ("width(icon) in 2 .. 3", "width(icon, 3.421)", "the icon is 0.43 mm too wide"),
        ("area(icon) >= 2000", "area(icon, 765.5)", "the icon is 1235 mm² too small"),
        ("angle(icon) in -2 .. 2", "angle(icon, -5)", "the icon is turned 3° too far clockwise"),
        (
            "kind(icon) = kind(juice)",
            "kind(icon, cherry); kind(juice, orange)",
            "the icon is cherry, but the juice is orange",
        ),
        ("kind(icon) = orange", "kind(icon, cherry)", "the icon is of the wrong kind, cherry"),
        (
            "count(battery) = 4",
            "count(battery, 3) or count(battery, 4)",
            "the number of batteries is in doubt",
        ),
        ("width(icon) <= 3", "width(icon) in 2 .. 4", "the width of the icon is in doubt"),
        ("count(icon) = 1", "count(icon, 1)", None),
    ],
)
def test_the_summary_says_what_is_wrong_in_an_operators_words(rule, facts, summary):
    assert inspected(f"{PARTS}rule it: {rule}", facts).summary == summary


def test_a_plain_predicate_is_explained_by_its_rules_text():
    text = 'predicate sealed\nrule closed_up "The lid is on": sealed'
    assert inspected(text, "not sealed").summary == 'not sealed breaks "The lid is on"'


@pytest.mark.parametrize(
    ("spot", "where"),
    [
        (corners(310, 310, 330, 330), "near the top left of the cap"),
        (corners(440, 440, 460, 460), "in the middle of the cap"),
        (corners(440, 100, 460, 120), "above the cap"),
        (corners(700, 580, 720, 620), "right of the cap"),
    ],
)
def test_a_foreign_object_and_a_doubt_about_one_say_where(spot, where):
    cap = box(300, 300, 600, 600)
    facts = "count(cap, 1); count(foreign, 0) or count(foreign, 1)"
    doubt = inspected(CAP, facts, instances={"cap": (cap,)}, unsure={"foreign": (spot,)})
    assert doubt.summary == f"something {where} may be a foreign object"
    instances = {"cap": (cap,), "foreign": (box(*spot[0], *spot[2]),)}
    fault = inspected(CAP, "count(cap, 1); count(foreign, 1)", instances=instances)
    assert fault.summary == f"there is 1 foreign object {where}"
    assert doubt.to_dict()["findings"][0]["boxes"] == fault.to_dict()["findings"][0]["boxes"] != []


def test_a_fault_of_every_reading_is_told_as_in_the_likeliest():
    result = inspected(
        CAP,
        "count(cap, 1); count(foreign, 1) or count(foreign, 2)",
        instances={"cap": (box(300, 300, 600, 600),), "foreign": (square(400, 0),)},
        values={"count(cap)": 1, "count(foreign)": 1},
    )
    assert result.summary == "there is 1 foreign object above the cap"


def test_an_overlay_is_named_after_its_frame(tmp_path):
    assert attach(tmp_path, "videos/line.mp4:12", ".jpg", b"").name.startswith("line_12-")


def test_a_measure_with_a_place_marks_that_place_and_says_where():
    result = inspected(
        "part label\nallow foreign\nrule clean: brightness(label) <= 50",
        "count(label, 1); brightness(label, 70)",
        instances={"label": (box(100, 90, 700, 690),)},
        places={"brightness(label)": (corners(100, 90, 200, 180),)},
    )
    assert result.summary == "the label is too bright, near its top left"
    assert result.to_dict()["findings"][0]["boxes"] == [[0.1, 0.1, 0.2, 0.2]]


def test_the_place_of_a_measure_of_no_part_goes_by_the_nearest_part():
    result = inspected(
        "part label\nallow foreign\nrule still: shift_x <= 5",
        "shift_x(7)",
        instances={"label": (box(100, 90, 700, 690),)},
        places={"shift_x": (corners(100, 90, 200, 180),)},
    )
    assert result.summary.endswith(", near the top left of the label")


def test_the_instance_that_breaks_a_rule_is_named_and_marked():
    result = inspected(
        "part pin\nallow foreign\nrule long: forall p in pin: length(p) in 40 .. 44",
        "count(pin, 3); length(pin_1, 41); length(pin_2, 42); length(pin_3, 31)",
        instances={"pin": tuple(square(x, 450) for x in (100, 400, 700))},
    )
    assert result.summary == "pin_3 is 9 px too short"
    assert result.to_dict()["violations"][0]["instances"] == ("pin_3",)
    assert result.to_dict()["findings"][0]["boxes"] == [[0.7, 0.5, 0.8, 0.6111]]


def test_instances_that_break_one_rule_in_different_ways_are_each_named_and_marked():
    result = inspected(
        f"{PARTS}rule fit: forall i in icon: kind(i) = orange and width(i) <= 3",
        "count(icon, 3); kind(icon_1, orange); kind(icon_2, cherry); kind(icon_3, orange);"
        "width(icon_1, 5); width(icon_2, 3); width(icon_3, 3)",
        instances={"icon": tuple(square(x, 450) for x in (100, 400, 700))},
    )
    assert result.summary == "icon_1 is 2 mm too wide; icon_2 is of the wrong kind, cherry"
    assert [each[0] for each in result.to_dict()["findings"][0]["boxes"]] == [0.1, 0.4]


def test_a_part_that_a_selection_leaves_out_is_the_one_marked():
    whole, half = square(100, 450), box(400, 450, 500, 495)
    result = inspected(
        "part pill\npart whole_pill = pill where area in 9000 .. 11000\nallow foreign\n"
        "rule two: count(whole_pill) = 2",
        "count(whole_pill, 1)",
        instances={"pill": (whole, half), "whole_pill": (whole,)},
    )
    assert result.to_dict()["findings"][0]["boxes"] == [[0.4, 0.5, 0.5, 0.55]]


def test_a_long_summary_is_cut_short():
    facts = "; ".join(f"count_in(battery, corner_{row}_{column}, 0)" for row in "12" for column in "12")
    summary = inspected(PARTS + "rule all: forall c in corner: count_in(battery, c) = 1", facts).summary
    assert summary.endswith("row 2, column 1; and 1 more")


def test_every_format_has_the_summary_the_setup_the_time_and_the_overlays_file(tmp_path):
    result = replace(inspected(LEVEL, LOW), overlay_file="overlays/a.jpg")
    summary = "the top of the juice is 12 mm too low"
    text = TextReport(colour=False).lines(result)
    assert text.startswith(f"a.png  ANOMALOUS  {summary}\n  level: It is full ")
    assert text.count(summary) == 1 and "    overlay  overlays/a.jpg\n" in text
    for fields in (json.loads(result.to_json()), next(csv.DictReader([CSV_HEADER, csv_line(result)]))):
        assert (fields["summary"], fields["overlay_file"]) == (summary, "overlays/a.jpg")
        assert fields["setup_sha256"] == "5e7a" * 16
        assert abs(datetime.fromisoformat(fields["checked_at"]) - result.checked_at).total_seconds() < 0.001
    assert result.checked_at <= datetime.now(UTC)
    report = HtmlReport(loads(LEVEL), tmp_path / "report.html")
    report.take(result)
    report.save()
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(each in page for each in (summary, "5e7a" * 16, "overlays/a.jpg"))


def test_text_names_the_setup_whenever_it_changes():
    report, result = TextReport(colour=False), inspected(LEVEL, LOW)
    results = (result, result, replace(result, setup_sha256="0" * 64))
    assert ["    setup    " in report.lines(each) for each in results] == [True, False, True]


def test_the_first_csv_columns_stay_in_their_order():
    first = "input,verdict,score,rules,because,reason,fix,facts,rules_sha256,seconds"
    assert ",".join(CSV_COLUMNS[:10]) == first
    assert csv_line(inspected(LEVEL, LOW), CSV_COLUMNS[:2]) == "a.png,anomalous\n"


@pytest.mark.parametrize(("count", "verdict"), [(0, "anomalous"), (1, "unknown")])
def test_every_unreadable_line_is_shown_whatever_the_verdict(count, verdict):
    result = inspected(CAP, f"count(cap, {count}); count(foreign, 0); first(; second(")
    shown = json.dumps(result.to_dict()["findings"])
    assert result.verdict == verdict and "cannot read `first(`" in shown and "cannot read `second(`" in shown


def test_a_drawn_result_can_be_sent_to_another_process():
    result = inspected(
        CAP, "count(cap, 2); count(foreign, 0)", instances={"cap": (square(0, 0),) * 2}
    ).drawn()
    assert result.photo is None and result.jpeg.startswith(b"\xff\xd8")
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


def test_text_and_records_load_no_vision_library():
    code = "import sys, logicad_rules.report.text; sys.exit('numpy' in sys.modules or 'PIL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("rule", "fact", "summary"),
    [
        ("inside(n, tray)", "not inside(nut_2, tray)", "nut_2 is not inside the tray"),
        ("index(n) = 1 or not inside(n, tray)", "inside(nut_2, tray)", "nut_2 is inside the tray"),
    ],
)
def test_a_measure_that_is_true_or_false_is_put_in_words(rule, fact, summary):
    rules = loads(f"part nut\npart tray\nallow foreign\nrule placed: forall n in nut: {rule}")
    facts = f"count(nut, 2); count(tray, 1); inside(nut_1, tray); {fact}"
    assert Inspector(rules).check(facts=facts).summary == summary
