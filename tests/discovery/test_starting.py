"""`start` with a scripted discovery and detector, and then the whole command."""

from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from logicad_perception.demo.drawing import Board, draw
from logicad_perception.discovery.asking import ModelNamer
from logicad_perception.measures.observed import PartsObservation
from logicad_perception.vlm.settings import Settings
from logicad_rules import LogicadError, load, loads
from logicad_rules.learning import starting
from tests.discovery.scenes import RED, YELLOW, board, marking_of
from tests.scripted_server import STAGES, ScriptedServer

BODY, CAP, SCREW = "blue_oblong_body", "oblong_part", "grey_square_part"


@pytest.fixture
def folder(tmp_path):
    """Each photo has its number as its colour."""
    (folder := tmp_path / "good photos").mkdir()
    for number in range(10):
        Image.new("L", (560, 560), number).save(folder / f"{number}.png")
    return folder


@pytest.fixture
def started(monkeypatch, folder):
    """`seen` overrules a measure on some photos, and teaching fails for an `unteachable` part."""

    def run(seen=(), unteachable=(), **options):
        def measure(photo, entries):
            number = photo.getpixel((0, 0))[0]
            values = {}
            for entry in entries:
                (part,), kind = entry.arguments, ("red", "yellow")[number % 2]
                usual = {"count": 4 if part in (SCREW, "screw") else 1, "area": 100, "kind": kind}
                values[entry] = dict(seen).get(str(entry), {}).get(number, usual[entry.predicate])
            return PartsObservation("", values=values)

        def teach(rules, _):
            for name in (each for each in rules.file.parts if each in unteachable):
                raise LogicadError(f"cannot teach the mark `{name} {'red ' * (name == CAP)}at 1, 2, 3, 4`")
            return SimpleNamespace(measure=measure)

        photos = [board(RED), board(YELLOW), board(RED)]
        monkeypatch.setattr(starting, "discover", lambda images: marking_of(photos, list(images)[:3]))
        monkeypatch.setattr(starting, "teach", teach)
        start = starting.start([folder], path := folder.parent / "product.logic", **options)
        return loads(start.text, path).file, start

    return run


def test_the_file_has_parts_kinds_references_and_the_good_photos(started):
    file, start = started()
    assert list(file.parts) == [BODY, CAP, SCREW]
    assert list(file.parts[CAP].kinds.constants) == ["red", "yellow"]
    marked = {each.photo: len(each.marks) for each in file.references}
    assert marked == {"good photos/0.png": 6, "good photos/1.png": 6}
    assert len(file.good) == 10
    assert not file.inspect
    assert start.notes == (f"found 1 of `{BODY}`, 1 of `{CAP}` in 2 kinds, 4 of `{SCREW}`",)


def test_paths_start_from_the_references(started, folder):
    assert started(references=folder)[0].references[0].photo == "0.png"


def test_a_part_whose_count_wavers_is_dropped(started):
    file, start = started({f"count({SCREW})": {3: 5}})
    assert list(file.parts) == [BODY, CAP]
    assert f"`{SCREW}`" in start.notes[0]


def test_one_wrong_photo_drops_no_part(started):
    file, _ = started({f"count({SCREW})": {3: 0}, f"count({CAP})": {3: 0}})
    assert list(file.parts) == [BODY, CAP, SCREW]


def test_a_kind_that_the_photos_do_not_bear_out_is_dropped(started):
    file, _ = started({f"kind({CAP})": dict.fromkeys(range(2, 10), "red")})
    assert not file.parts[CAP].kinds
    assert len(file.references) == 1


def test_a_part_that_cannot_be_taught_is_dropped_and_the_rest_is_still_inspected(started):
    assert list(started(unteachable=[CAP])[0].parts) == [BODY, SCREW]
    file, _ = started(unteachable=[BODY, SCREW])
    assert list(file.parts) == [CAP]
    assert list(map(tuple, file.inspect)) == [(0, 0, 560, 560)]


def test_without_a_steady_part_appearance_alone_judges(started):
    file, start = started(unteachable=[BODY, CAP, SCREW])
    assert (len(file.parts), len(file.references), len(file.good)) == (0, 0, 10)
    assert "appearance alone" in start.notes[-1]


def test_bad_photos_and_an_earlier_picture_are_not_among_the_good(started, folder):
    started()[1].save_picture(folder / "product.logic")
    file, _ = started(bad=[folder / "9.png"])
    assert (len(file.good), [each.photo for each in file.bad]) == (9, ["good photos/9.png"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "names", "notes"),
    [
        ("Sure!\n1: Base plate\n**2.** cap\n3 - screw", ["base_plate", "cap", "screw"], 0),
        ('1: foreign\n2: cap\ninclude "private"\n3: screw', [BODY, "cap", "screw"], 1),
        ("1: cap\n2: cap\n3: screw", ["cap", CAP, "screw"], 1),
        ("I cannot help with that.", [BODY, CAP, SCREW], 1),
    ],
)
def test_the_language_model_names_the_parts(started, monkeypatch, reply, names, notes):
    monkeypatch.setitem(STAGES, "Name the parts", "name")
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        server.script["name"] = reply
        file, start = started(namer=ModelNamer(Settings(reply_cache=False)))
        assert [len(each.images) for each in server.requests] == [1]
    assert list(file.parts) == names
    assert sum("plain name" in each for each in start.notes) == notes


def test_too_few_photos_and_two_cameras_are_named(cli, folder, tmp_path):
    output = tmp_path / "product.logic"
    few = cli("learn", *sorted(folder.iterdir())[:4], "-o", output)
    assert (few.code, "4 good photos cannot show what recurs" in few.err) == (2, True)
    Image.new("L", (400, 300)).save(folder / "other.png")
    mixed = cli("learn", folder, "-o", output)
    assert (mixed.code, "other.png` is 400 × 300 pixels" in mixed.err) == (2, True)
    assert not output.exists()


@pytest.mark.slow
def test_a_folder_of_good_photos_gives_a_reasoned_reject(cli, tmp_path):
    (good := tmp_path / "good").mkdir()
    for seed in range(1, 9):
        draw(Board(), seed).save(good / f"{seed}.jpg", quality=92)
    draw(Board(), 20).save(tmp_path / "new.jpg", quality=92)
    draw(Board(screws=(True, True, True, False)), 21).save(tmp_path / "bad.jpg", quality=92)
    learned = cli("learn", good, "-o", rules := tmp_path / "rules/board.logic")
    assert learned.code == 0, learned.err
    assert np.asarray(Image.open(tmp_path / "rules/board.marks.png")).any()
    parts = [mark.part for mark in load(rules).file.references[0].marks]
    (screw,) = {each for each in parts if parts.count(each) == 4}
    assert cli("check", tmp_path / "new.jpg", "--rules", rules).code == 0
    bad = cli("check", tmp_path / "bad.jpg", "--rules", rules)
    assert (bad.code, f"{screw}_count" in bad.out) == (1, True)
