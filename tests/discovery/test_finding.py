import numpy as np
import pytest
from PIL import Image, ImageDraw

from logicad_perception.discovery.candidates import candidates_of, without_doubles
from logicad_perception.discovery.choosing import of_one_product, typical
from logicad_perception.discovery.survey import find_window
from logicad_rules import LogicadError
from tests.discovery.scenes import GREY, RED, SIDE, YELLOW, board, marking_of, shot, thing

BOARD = {"blue_oblong_body": 1, "red_oblong_part": 1, "grey_square_part": 4}


def counts(marking):
    return {part.name: part.count for part in marking.parts}


def test_instances_are_one_part_and_lower_parts_come_first():
    marking = marking_of([board()[::-1], board(), board()])
    assert list(counts(marking).items()) == list(BOARD.items())
    assert list(marking.references) == ["a.png"]
    assert marking.references["a.png"][0] == ("blue_oblong_body", None, (80, 80, 480, 380))
    assert marking.main_part.name == "blue_oblong_body"


def test_what_one_photo_lacks_is_no_part():
    neighbour = thing((10, 220, 90, 270), 3)
    assert counts(marking_of([[*board(), neighbour], [*board(), neighbour], board()])) == BOARD
    assert "grey_square_part" not in counts(marking_of([board(), board(screws=3), board()]))
    assert "grey_square_part" not in counts(marking_of([board(screws=3), board(), board()]))


def test_of_two_that_cross_the_better_one_stays():
    assert counts(marking_of([[*board(), thing((140, 100, 200, 130), 3, quality=0.7)]] * 3)) == BOARD


def test_a_whole_gives_way_to_the_parts_that_cover_it():
    halves = [thing((40, 40, 140, 140), 1, RED), thing((40, 140, 140, 240), 2, YELLOW)]
    marking = marking_of([[thing((40, 40, 140, 240), 0), *halves]] * 3)
    assert marking.names == ["red_square_part", "yellow_square_part"]


def test_like_names_are_told_apart_without_a_number():
    marking = marking_of([[thing((40, 40, 90, 90), 0), thing((140, 40, 190, 90), 1)]] * 3)
    assert marking.names == ["grey_square_part", "second_grey_square_part"]


def test_each_kind_gets_one_reference():
    marking = marking_of([board(RED), board(RED), board(YELLOW)])
    kinds = {photo: marks[1][:2] for photo, marks in marking.references.items()}
    assert kinds == {"a.png": ("oblong_part", "red"), "c.png": ("oblong_part", "yellow")}
    assert list(marking.without_kinds(["oblong_part"]).references) == ["a.png"]


def test_other_light_makes_no_kinds():
    backdrops = [(128, 128, 128), (128, 128, 128), (190, 130, 60)]
    marking = marking_of([board(GREY), board(GREY), board((60, 15, 40))], backdrops=backdrops)
    assert not any(part.kinds for part in marking.parts)


def test_marks_that_leave_much_unmarked_do_not_cover_the_product():
    marking = marking_of([board()] * 3)
    assert marking.covers_product
    assert not marking.without(["blue_oblong_body", "grey_square_part"]).covers_product


def test_scenery_specks_scattered_masks_and_doubles_are_no_candidates():
    maps = np.full((6, SIDE, SIDE), -9, np.float32)
    maps[0, 50:100, 50:100] = maps[1, 51:100, 50:100] = maps[2, :, :90] = maps[3, 9:12, 9:12] = 9
    maps[4, 120:150, 20:50] = maps[4, 200:230, 20:50] = maps[5, 150:200, 150:200] = 9
    (found,) = without_doubles(candidates_of(shot(), maps, np.array([0.8, 0.9, 0.9, 0.9, 0.9, 0.3])))
    assert (found.shape.top, found.shape.area) == (51, 49 * 50)


def test_the_window_holds_the_product_of_every_photo():
    photos = [Image.new("RGB", (1000, 500), "green") for _ in range(2)]
    assert find_window(photos) == (0, 0, 1, 1)
    for photo, left in zip(photos, (300, 500), strict=True):
        ImageDraw.Draw(photo).rectangle((left, 200, left + 100, 300), "white")
    assert find_window(photos) == pytest.approx((0.265, 0.33, 0.635, 0.67), abs=0.02)


def test_a_stray_is_passed_over_and_mixed_products_are_named():
    shots = [shot(f"{number}.png", look=int(number > 8)) for number in range(12)]
    assert of_one_product(shots[:10]) == shots[:9]
    with pytest.raises(LogicadError, match=r"different products or views: `9\.png`.* are unlike `0\.png`"):
        of_one_product(shots)


def test_each_colour_has_a_typical_photo_but_a_lone_one():
    colours = ["red"] * 4 + ["green"] * 2 + ["blue"] * 2 + ["white"]
    shots = [shot(each, backdrop=Image.new("RGB", (1, 1), each).getpixel((0, 0))) for each in colours]
    assert [each.name for each in typical(shots)] == ["red", "green", "blue"]
