import numpy as np
import pytest
from pytest import approx

from logicad_perception.measures import distances
from logicad_perception.measures.detections import Detection
from logicad_perception.measures.frame import Affine, Frame
from logicad_perception.measures.order import reading_order
from logicad_perception.measures.shapes import Shape
from tests.measures.drawn import Product, box, disc


def pin(y, length=150):
    return box(470 - length, y, 470, y + 18)


def washer(x, y):
    outer = disc(x, y, 40).shape
    rows, columns = np.indices(outer.mask.shape) - 40
    return Detection(outer.where(rows**2 + columns**2 > 20**2))


@pytest.mark.parametrize(("rows", "columns"), [(1, 9), (9, 1), (3, 5), (6, 20)])
@pytest.mark.parametrize("turn", [0, 4, -4])
def test_the_order_holds_when_a_grid_leans_and_jitters(rows, columns, turn):
    random = np.random.default_rng(0)
    grid = np.argwhere(np.ones((rows, columns)))[:, ::-1] * 100.0
    for _ in range(5):
        shuffled = random.permutation(len(grid))
        centers = Affine.of(turn=turn)(grid + random.uniform(-15, 15, grid.shape))[shuffled]
        assert shuffled[reading_order(centers, 20)].tolist() == list(range(len(grid)))


def test_the_faulty_instance_is_named_and_has_its_outline():
    product = Product("part pin rule whole: forall p in pin: length(p) in 140 .. 160")
    pins = [pin(549), pin(445), pin(497, 60)]
    (violation,) = product.check(pin=pins).violations
    assert (violation.instances, violation.facts) == (("pin_2",), ("length(pin_2, 60)",))
    assert product.observe(pin=pins).instances["pin"][1].box == (410, 497, 470, 515)


def test_instances_are_numbered_in_the_products_frame():
    product = Product("part pin rule first: length(pin_1) = 60")
    upside_down = Frame((600, 800), Affine.of(), Affine.of(1, 180, (800, 600)))
    assert product.check(pin=[pin(100), pin(200, 60)], frame=upside_down).verdict == "normal"
    assert product.check(pin=[pin(100), pin(200, 60)]).verdict == "anomalous"


@pytest.mark.parametrize(
    ("doubtful", "last", "verdict"),
    [(pin(50), pin(300), "normal"), (pin(50, 60), pin(300), "unknown"), (pin(50), pin(300, 60), "anomalous")],
)
def test_each_reading_is_numbered_on_its_own(doubtful, last, verdict):
    product = Product("part pin rule whole: forall p in pin: length(p) in 140 .. 160")
    assert product.check(pin=[pin(100), pin(200), last, [[], [doubtful]]]).verdict == verdict


def test_a_doubt_counts_though_only_a_later_instance_brings_it_up():
    product = Product("part pin part cap rule r: forall p in pin: index(p) = 3 -> count(cap) = 1")
    assert product.check(pin=[pin(9), pin(99), pin(199)], cap=[[[disc(50, 50)], []]]).verdict == "unknown"


@pytest.mark.parametrize(
    ("rule", "screws", "verdict"),
    [
        ("exists w in washer: inside(s, w)", [(100, 100, 15), (300, 100, 30)], "normal"),
        ("exists w in washer: inside(s, w)", [(100, 100, 15), (335, 100, 15)], "anomalous"),
        ("exists w in washer: gap(s, w) = 0", [(100, 100, 25), (345, 100, 15)], "normal"),
        ("exists w in washer: gap(w, s) = 0", [(100, 100, 10)], "anomalous"),
        ("gap(s, washer) in 8 .. 10 and gap(washer, s) in 8 .. 10", [(100, 100, 10)], "normal"),
        ("inside(s, left)", [(100, 100, 15), (180, 300, 15)], "normal"),
        ("inside(s, left)", [(100, 100, 15), (195, 300, 15)], "anomalous"),
        ("gap(s, screw) > 50", [(100, 100, 15), (200, 100, 15), (260, 100, 15)], "anomalous"),
    ],
)
def test_rules_that_pair_instances(rule, screws, verdict):
    product = Product(f"part screw part washer zone left at 0, 0, 200, 600 rule r: forall s in screw: {rule}")
    drawn = [disc(*each) for each in screws]
    assert product.check(screw=drawn, washer=[washer(100, 100), washer(300, 100)]).verdict == verdict


def test_both_ways_to_a_gap_agree(monkeypatch):
    random = np.random.default_rng(0)
    shapes = [
        Shape.of(random.random((9, 12)) > 0.6, *random.integers(30, size=2).tolist()) for _ in range(12)
    ]

    def gaps():
        pairs = [distances.closest([one], [other]) for one in shapes for other in shapes if one is not other]
        return [each for pair in pairs for each in (pair.gap, pair.contact(0))]

    by_points, least = gaps(), distances.closest(shapes[:4], shapes[4:6]).gap
    assert least == min(distances.closest([a], [b]).gap for a in shapes[:4] for b in shapes[4:6])
    monkeypatch.setattr(distances, "_FEW_PAIRS", 0)
    assert gaps() == approx(by_points, abs=1e-3)
