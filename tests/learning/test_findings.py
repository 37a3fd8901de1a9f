"""What is learned from measures, and what is not."""

from random import Random

import pytest

from logicad_rules import loads
from logicad_rules.learning.learner import find
from logicad_rules.learning.samples import RISK, Table
from logicad_rules.learning.terms import Implies, Same
from tests.learning.jars import PARTS, Lesson, block, jar, keyed, pins, sample


@pytest.fixture
def random():
    return Random(1)


def jars(random, number=24, **how):
    return [jar(random, **how) for _ in range(number)]


@pytest.mark.parametrize(
    ("fault", "rules"),
    [
        ({}, set()),
        ({"has_label": False}, {"label_count"}),
        ({"seeds": 1}, {"seed_count"}),
        ({"jam": "plum", "label": "fig"}, {"label_matches_jam"}),
        ({"label_shift": 40}, {"label_to_jam"}),
    ],
)
def test_a_fault_breaks_the_one_rule_that_names_it(random, fault, rules):
    assert Lesson(jars(random)).violated(jar(random, **fault)) == rules


def test_too_little_is_caught(random):
    assert "jam_size" in Lesson(jars(random)).violated(jar(random, lacking=50))


def test_only_a_slender_part_gets_limits_on_its_thickness(random):
    def lead(thinnest=20, thickest=22):
        sizes = {"thinnest(lead)": thinnest, "thickest(lead)": thickest, "thickest(plug)": 80}
        parts = block("lead", 500, 500, 600, 40, random) | block("plug", 100, 500, 120, 80, random)
        return (
            {"count(foreign)": 0}
            | parts
            | {term: size + random.randint(-1, 1) for term, size in sizes.items()}
        )

    lesson = Lesson([lead() for _ in range(24)], "part lead part plug")
    assert "thickest(plug)" not in lesson.text
    assert lesson.violated(lead()) == set()
    assert lesson.violated(lead(thinnest=10)) == lesson.violated(lead(thickest=40)) == {"lead_size"}


@pytest.mark.slow
@pytest.mark.parametrize("photos", [6, 12, 40])
def test_all_limits_together_reject_few_good_products(random, photos):
    lessons, tries = 8, 40
    rejects = 0
    for _ in range(lessons):
        marked = [jar(random, fruit) for fruit in ("plum", "lime", "fig")]
        lesson = Lesson(marked + jars(random, photos - 3), references=3)
        assert not lesson.odd
        rejects += sum(lesson.check(each).verdict != "normal" for each in jars(random, tries))
    assert rejects <= RISK * lessons * tries


def test_places_are_relative_where_the_product_moves(random):
    lesson = Lesson(jars(random))
    assert "center_x(label) - center_x(jam)" in lesson.text
    assert "_place" not in lesson.text


def test_a_place_is_absolute_where_only_that_is_steady(random):
    samples = [each | block("lid", 500, 100, 280, 60, random) for each in jars(random)]
    lesson = Lesson(samples)
    assert "lid_place" in lesson.violated(jar(random) | block("lid", 530, 100, 280, 60, random))
    assert "only while camera and product keep their places" in lesson.notes


@pytest.mark.parametrize("flaw", [None, "noisy", "lost once"])
def test_such_a_place_moves_with_the_scenery_if_that_is_reliable(random, flaw):
    def shot(x=500, shift=0, noise=0.5):
        shifts = {name: round(shift + random.gauss(0, noise), 1) for name in ("shift_x", "shift_y")}
        return jar(random) | block("lid", x, 100 + shift, 280, 60, random) | shifts

    samples = [shot(noise=9 if flaw == "noisy" else 0.5) for _ in range(24)]
    if flaw == "lost once":
        del samples[3]["shift_x"], samples[3]["shift_y"]
    lesson = Lesson(samples)
    rule = "lid_place" if flaw else "lid_to_scenery"
    assert rule in lesson.violated(shot(530))
    assert (rule in lesson.violated(shot(530, 30))) == bool(flaw)
    assert ("keep their places" in lesson.notes) == bool(flaw)


def test_a_lone_part_is_not_placed_by_what_may_be_its_own_shadow(random):
    def shot(x):
        lid = block("lid", x, 500, 280, 60, random)
        return {"count(foreign)": 0, "shift_x": round(lid["center_x(lid)"] - 500, 1), "shift_y": 0} | lid

    assert Lesson([shot(500) for _ in range(24)], "part lid").violated(shot(540)) == {"lid_place"}


def test_a_product_that_stood_still_may_move_as_a_whole(random):
    def tray(x):
        pin = block("pin", x + 200 + random.gauss(0, 3), 500, 40, 40, random)
        return {"count(foreign)": 0} | pin | block("tray", x, 500, 600, 200, random)

    lesson = Lesson([tray(500) for _ in range(24)], "part tray part pin")
    assert lesson.violated(tray(540)) == set()


def test_a_part_that_several_instances_are_placed_by_has_no_place_of_its_own(random):
    def tray(x):
        pins = {"count(pin)": 4, "area(pin)": 400.0, "left_edge(pin)": x - 100 + random.gauss(0, 1)}
        return (
            {"count(foreign)": 0} | pins | {"top_edge(pin)": 450.0} | block("tray", x, 500, 300, 200, random)
        )

    lesson = Lesson([tray(random.gauss(500, 3)) for _ in range(24)], "part tray part pin")
    assert lesson.violated(tray(560)) == set()
    assert lesson.violated(tray(500) | {"left_edge(pin)": 440.0}) == {"pin_to_tray"}


def test_a_located_product_has_one_rule_for_each_parts_place_and_keeps_its_level(random):
    def bottle(level=0, shift=0):
        top, bottom, x = random.gauss(200 + level, 2), random.gauss(800, 15), random.gauss(500, 8)
        values = block("juice", 500, (top + bottom) / 2, 300, bottom - top, random)
        values |= block("label", x, 500, 200, 100, random) | block("icon", x + shift, 500, 60, 40, random)
        return values | {"count(foreign)": 0, "top_edge(juice)": round(top, 1), "product_x": 500}

    lesson = Lesson([bottle() for _ in range(24)], 'part juice part label part icon good "photos"')
    assert "_to_" not in lesson.text
    assert "camera" not in lesson.notes
    assert lesson.violated(bottle()) == set()
    assert lesson.violated(bottle(level=25)) == {"juice_place"}
    assert lesson.violated(bottle(shift=20)) == {"icon_place"}


def test_a_loose_part_has_no_place(random):
    samples = [
        each | block("lid", random.uniform(0, 1000), random.uniform(0, 1000), 280, 60, random)
        for each in jars(random)
    ]
    text = Lesson(samples).text
    assert "center_x(lid)" not in text
    assert "edge(lid)" not in text


def test_sizes_are_by_kind_only_where_kinds_differ(random):
    lesson = Lesson(jars(random))
    assert {"label_size_plum", "label_size_fig", "jam_size"} <= set(lesson.rules.theory.rules)
    assert "label_size_plum" in lesson.violated(jar(random, "lime") | {"kind(label)": "plum"})


def test_unrelated_kinds_are_not_taken_to_go_together(random):
    file, fruits = loads(PARTS).file, ("plum", "lime", "fig")
    for photos in (5, 6, 7, 9) * 25:
        samples = [
            sample(
                str(number),
                {"kind(jam)": random.choice(fruits), "kind(label)": random.choice(fruits)}
                | {f"count({part})": 1 for part in file.parts},
            )
            for number in range(photos)
        ]
        conditions = find(Table(file, samples, 1000)).conditions
        assert not [each for each in conditions if isinstance(each.formula, Same | Implies)]


def test_a_match_on_too_few_photos_is_only_mentioned(random):
    lesson = Lesson([jar(random, fruit) for fruit in ("plum", "lime") * 3])
    assert "label_matches_jam" not in lesson.text
    assert "`kind(jam)` and `kind(label)` may go together, but 6 photos cannot show it" in lesson.notes


def test_different_kinds_and_counts_can_go_with_a_kind(random):
    recipes = [("plum", "fig", 1), ("lime", "plum", 2), ("fig", "lime", 4)] * 6
    lesson = Lesson([jar(random, jam, label, seeds=seeds) for jam, label, seeds in recipes])
    assert lesson.violated(jar(random, "lime", "plum", seeds=2)) == set()
    assert lesson.violated(jar(random, "lime", "lime", seeds=2)) == {"label_goes_with_jam"}
    assert lesson.violated(jar(random, "lime", "plum", seeds=4)) == {"seed_goes_with_jam"}


def test_a_kind_that_never_occurs_is_rejected(random):
    lesson = Lesson([jar(random, fruit) for fruit in ("plum", "lime") * 12])
    assert "jam_kind" in lesson.violated(jar(random, "fig"))


def test_a_kind_on_one_reference_alone_is_good(random):
    lesson = Lesson([jar(random, "fig"), *jars(random, jam="plum")], references=1)
    assert not lesson.odd
    assert lesson.violated(jar(random, "fig")) == set()


def test_an_optional_part_is_limited_when_it_is_there(random):
    lesson = Lesson(jars(random, 12, jam="fig") + jars(random, 12, jam="fig", has_label=False))
    assert lesson.violated(jar(random, "fig", has_label=False)) == set()
    assert lesson.violated(jar(random, "fig", label_shift=60)) == {"label_to_jam"}
    assert "`count(label)` varies from 0 to 1" in lesson.notes


@pytest.mark.parametrize(
    "fault", [{"has_label": False}, {"jam": "plum", "label": "fig"}, {"label_shift": 60}, {"lacking": 90}]
)
def test_bad_photos_among_the_good_are_named_and_change_no_rule(random, fault):
    good = jars(random)
    lesson = Lesson(jars(random, 2, **fault) + good)
    assert set(lesson.odd) == {"jar 0", "jar 1"}
    assert lesson.text == Lesson(good).text
    assert lesson.violated(jar(random, **fault))


def test_a_bad_photo_cannot_make_its_measure_lose_against_another(random):
    def bottle(level=100):
        top, bottom = level + random.gauss(0, 3), random.gauss(800, 12)
        juice = block("juice", 500, (top + bottom) / 2, 300, bottom - top, random)
        return {"count(foreign)": 0} | juice | {"top_edge(juice)": round(top, 1)}

    good = [bottle() for _ in range(24)]
    lesson = Lesson([bottle(150), *good], "part juice")
    assert "`top_edge(juice)` is 1" in lesson.odd["jar 0"]
    assert lesson.text == Lesson(good, "part juice").text


@pytest.mark.parametrize(
    ("shift", "how", "odd"),
    [
        (35, {}, True),
        (35, {"tolerance": 3}, False),
        (120, {"tolerance": 3}, True),
        (120, {"trusted": True}, False),
    ],
)
def test_a_photo_that_the_user_vouches_for_is_admitted(random, shift, how, odd):
    shifted = jar(random, label_shift=shift)
    lesson = Lesson([sample("mine", shifted, **how), *jars(random)])
    assert ("mine" in lesson.odd) == bool(lesson.violated(shifted)) == odd


def test_a_photo_is_not_odd_for_a_measure_that_its_copy_does_not_bear_out(random):
    usual = jar(random, "fig")
    misread = usual | {"area(lid)": 0.8 * usual["area(lid)"]}
    lesson = Lesson(
        [sample("misread", misread, augmentation="darker", augmented=keyed(usual)), *jars(random)]
    )
    assert not lesson.odd
    assert lesson.violated(misread) == set()


@pytest.mark.parametrize(("unlike", "odd"), [(0.4, False), (0.9, True)])
def test_an_odd_size_counts_only_if_the_part_also_looks_different(random, unlike, odd):
    good = [
        each
        | {
            "unlike(lid)": round(random.gauss(0.5, 0.05), 2),
            "missing(lid)": round(random.gauss(0.5, 0.05), 2),
        }
        for each in jars(random)
    ]
    small = good[0] | {"area(lid)": 12_000, "unlike(lid)": unlike, "missing(lid)": 0.4}
    assert bool(Lesson([small, *good], f'{PARTS}good "photos"').odd) == odd


def seeds(random, *counts, copies=()):
    values = [jar(random, "fig", seeds=count) for count in counts]
    copied = [
        sample(
            f"copied {n}",
            jar(random, "fig", seeds=2),
            augmentation="darker",
            augmented=keyed({"count(seed)": count}),
        )
        for n, count in enumerate(copies)
    ]
    return Lesson([*values, *copied])


@pytest.mark.parametrize(
    ("others", "copies", "limit"),
    [
        ((3,), (), "count(seed) = 2 "),
        ((), (3, 3, 1, 1), "count(seed) = 2 "),
        ((3, 3, 3, 3), (), "count(seed) in 2 .. 3 "),
        ((3, 3, 3, 4), (), "count(seed) >= 2 "),
        ((3,), (3, 3), "count(seed) >= 2 "),
        ((3, 0), (3, 3), "count(seed) >= 2 "),
    ],
)
def test_each_side_of_a_count_is_pinned_only_if_it_is_steady(random, others, copies, limit):
    assert limit in seeds(random, *[2] * 18, *others, copies=copies).text


def test_foreign_specks_on_many_good_photos_get_a_size_and_on_one_make_it_odd(random):
    def specked(area):
        return jar(random) | {"count(foreign)": int(area > 0), "area(foreign)": area}

    clean = [specked(0) for _ in range(16)]
    lesson = Lesson([specked(90), *clean])
    assert set(lesson.odd) == {"jar 0"}
    assert lesson.violated(specked(90)) == {"closed(parts)"}
    noisy = [*map(specked, (40, 60, 90, 70)), *clean]
    lesson = Lesson(noisy)
    assert (lesson.violated(specked(120)), lesson.violated(specked(900))) == (set(), {"foreign_size"})
    assert Lesson(noisy, lesson.text).text == lesson.text
    assert "allow foreign" not in Lesson(clean, lesson.text).text


def test_a_defect_gets_a_limit_in_its_name(random):
    def chipped(area):
        return jar(random) | {"area(chip)": area}

    good = [chipped(area) for area in (3000, 0, 0, 120, *[0] * 12)]
    lesson = Lesson(good, f"{PARTS}part chip bulk", defects={"chip": 4000})
    assert lesson.odd == {"jar 0": "it shows the defect `chip`"}
    assert (lesson.violated(chipped(200)), lesson.violated(chipped(900))) == (set(), {"no_chip"})


ROW = [(100, 100), (150, 100), (200, 100), (250, 100)]


def test_instances_that_keep_their_places_each_get_one(random):
    lesson = Lesson([pins(ROW, random) for _ in range(20)], "part pin")
    assert lesson.violated(pins(ROW, random)) == set()
    (violation,) = lesson.check(pins([*ROW[:2], (215, 100), ROW[3]], random)).violations
    assert violation.rules == ("each_pin_place",)
    assert any("pin_3" in fact for fact in violation.facts)


def test_loose_instances_have_a_size_and_no_place(random):
    def loose(*lengths):
        return pins([(random.uniform(0, 900), random.uniform(0, 900), each) for each in lengths], random)

    lesson = Lesson([loose(40, 40, 40) for _ in range(20)], "part pin")
    assert "forall p in pin:\n        area(p) in " in lesson.text
    assert "pin_1" not in lesson.text
    assert (lesson.violated(loose(40, 40, 40)), lesson.violated(loose(40, 30, 50))) == (
        set(),
        {"each_pin_size"},
    )


def test_instances_of_different_sizes_cannot_swap(random):
    def row(*lengths):
        return pins([(*place, length) for place, length in zip(ROW, lengths, strict=True)], random)

    lesson = Lesson([row(40, 60, 40, 40) for _ in range(20)], "part pin")
    assert lesson.violated(row(40, 40, 60, 40)) == {"own_pin_size"}


def test_adding_zones_drops_and_widens_no_limit(random):
    def tray():
        values = pins(ROW[:2], random) | {"top_edge(pin)": round(random.gauss(80, 2), 1)}
        return values | {f"count_in(pin, slot_1_{column})": 1 for column in (1, 2)}

    good = [tray() for _ in range(20)]
    plain = Lesson(good, "part pin").text.split("\n\n")[2:]
    zoned = Lesson(good, "part pin\nzone slot grid 1 by 2 at 75, 50, 175, 150").text
    assert "forall cell in slot: count_in(pin, cell) = 1" in zoned
    assert any("top_edge(pin)" in rule for rule in plain)
    assert all(rule in zoned for rule in plain)


@pytest.mark.slow
def test_the_file_states_its_rate_from_cross_validation(random):
    good = jars(random, 12, jam="fig")
    header = "# Cross-validation rejects {} of 12 good photos: a false-reject rate of {} (below {} with"
    assert header.format(0, "0%", "22%") in Lesson(good, whole=True).text
    good[3] |= {"area(seed)": 7}
    assert header.format(1, "8%", "34%") in Lesson(good, f"{PARTS}rule mine: area(seed) < 5", whole=True).text


def test_too_few_photos_give_counts_only_and_say_so(random):
    lesson = Lesson(jars(random, 3))
    assert all(name.endswith("_count") or name == "closed(parts)" for name in lesson.rules.theory.rules)
    assert lesson.notes.startswith("too few photos")
    assert "too few" in Lesson(jars(random, 3), whole=True).text


def test_photos_that_are_all_alike_still_leave_room(random):
    one = jar(random, "fig")
    lesson = Lesson([one] * 8)
    assert lesson.violated(one | {"center_x(label)": round(one["center_x(label)"] + 2, 1)}) == set()


def test_what_an_augmentation_does_to_a_measure_widens_its_limit():
    def widest(growths):
        samples = [
            sample(
                str(n),
                values,
                augmentation="darker",
                augmented=keyed({"area(lid)": values["area(lid)"] + growth}),
            )
            for n, (values, growth) in enumerate(zip(jars(Random(2), 8), growths, strict=True))
        ]
        conditions = find(Table(loads(PARTS).file, samples, 1000)).conditions
        return next(each.formula.high for each in conditions if str(each.formula).startswith("area(lid)"))

    assert widest([0] * 8) + 2000 < min(widest([3000] * 8), widest([2000] + [0] * 7))


def test_zones_hold_bulk_parts_and_an_empty_one_keeps_its_shade(random):
    text = "part rice bulk\nzone bowl at 0, 0, 500, 500\nzone rim at 500, 0, 600, 500"

    def dish(rice=50_000, rim=0.5):
        light, area = random.gauss(60, 8), round(random.gauss(rice, 1000))
        shades = {"brightness(rice)": round(light, 1), "brightness(rim)": round(light * rim, 1)}
        areas = {"area(rice)": 50_000, "area_in(rice, bowl)": area, "area_in(rice, rim)": 0}
        return {"count(foreign)": 0, "top_edge(rice)": 10, **shades, **areas}

    lesson = Lesson([dish() for _ in range(20)], text)
    assert lesson.violated(dish()) == set()
    assert lesson.violated(dish(rice=40_000)) == {"rice_in_bowl"}
    assert lesson.violated(dish(rim=0.4)) == {"rim_shade"}


def test_parts_that_meet_must_meet_in_matching_places(random):
    def wired(gap=0, mismatch=0.0):
        slot = random.choice((0.2, 0.5, 0.8))
        values = {"count(foreign)": 0} | block("wire", 500, 500, 400, 20, random)
        for plug, x, place in (("plug", 250, slot), ("socket", 750, slot + mismatch)):
            values |= block(plug, x, 500, 100, 200, random)
            values |= {f"gap(wire, {plug})": gap, f"contact(wire, {plug})": round(place, 2)}
        return values

    lesson = Lesson([wired() for _ in range(20)], "part wire\npart plug\npart socket")
    assert lesson.violated(wired()) == set()
    assert lesson.violated(wired(gap=30)) == {"wire_meets_plug", "wire_meets_socket"}
    assert len(lesson.violated(wired(mismatch=0.3))) == 1


@pytest.mark.parametrize(("inside", "learned"), [(1, True), (0.55, False)])
def test_a_part_belongs_to_a_zone_only_if_it_lies_well_inside(random, inside, learned):
    samples = [
        each | {"count_in(lid, top)": 1, "area_in(lid, top)": round(inside * each["area(lid)"])}
        for each in jars(random, 8)
    ]
    assert ("rule lid_in_top " in Lesson(samples, f"{PARTS}zone top at 0, 0, 900, 300").text) == learned
