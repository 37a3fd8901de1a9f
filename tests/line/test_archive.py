"""What the archive keeps and drops, and the routes that read it."""

import csv
import io
import json
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from urllib.parse import quote

import pytest
from fastapi.testclient import TestClient

from logicad_rules import LogicadError, load
from logicad_rules.inspection.inputs import Input
from logicad_rules.line.archive import store
from logicad_rules.line.archive.history import History
from logicad_rules.line.archive.retention import Retention
from logicad_rules.line.archive.store import Archive
from logicad_rules.line.settings import Limits
from logicad_rules.line.sources.shot import Shot
from logicad_rules.server.app import make_app
from logicad_rules.server.guard import Access
from tests.line.rig import DARK, GLARING, LIGHT, TILE, line_in, results, tile
from tests.server.pins import PINS, photo, with_detector
from tests.service import eventually


def client_of(line, editing=True):
    return TestClient(make_app(line.products, Access(), editing=editing, line=line), "http://127.0.0.1")


@pytest.fixture
def line(start):
    return start()


@pytest.fixture
def client(line):
    return client_of(line)


def post(client, name, grey):
    return client.post("/products/tile/check", params={"id": name}, content=tile(grey)).json()


def add_aged(line, name, grey, days):
    entry, _ = line.recorder.judge(line.products.find("tile"), Shot(Input(name, photo=tile(grey))))
    then = entry.inspection.checked_at - timedelta(days)
    line.recorder.add(entry._replace(inspection=replace(entry.inspection, checked_at=then)))


def test_a_result_is_kept_with_its_photo_and_the_very_rules(client, line, folder):
    answer = post(client, "A-1", DARK)
    client.post("/products/tile/check?trial=true", content=tile(LIGHT))
    (folder / "tile.logic").write_text(TILE.replace("100", "10"))
    eventually(lambda: line.products.find("tile").state.condition == "ready")
    assert post(client, "A-2", DARK)["verdict"] == "normal"
    own = {"id": 1, "product": "tile", "outcome": None, "label": None, "has_photo": True}
    assert client.get("/results/1").json() == own | answer
    assert client.get("/results/1/photo").content == tile(DARK)
    assert client.get("/results/1?overlay=true").json()["overlay"]
    for number, text in [(1, TILE), (2, TILE.replace("100", "10"))]:
        assert (
            zipfile.ZipFile(io.BytesIO(client.get(f"/results/{number}/rules").content))
            .read("tile.logic")
            .decode()
            == text
        )
    assert [client.get(f"/results/{number}").status_code for number in (3, 10**30)] == [404, 400]


def test_references_are_kept_too(folder, tmp_path):
    (folder / "tile.logic").write_text(PINS)
    (folder / "a.png").write_bytes(photo())
    with line_in(folder, make_inspector=with_detector) as line:
        client = client_of(line)
        answer = client.post("/products/pins/check", content=photo([50])).json()
        (folder / "a.png").unlink()
        zipfile.ZipFile(io.BytesIO(client.get("/results/1/rules").content)).extractall(tmp_path / "then")
    again = with_detector(load(tmp_path / "then/tile.logic")).check(photo([50]))
    assert (again.verdict, again.setup_sha256) == ("anomalous", answer["setup_sha256"])


def test_no_answer_is_given_that_is_not_stored(client, monkeypatch):
    monkeypatch.setattr(store, "RESERVE_BYTES", 1 << 70)
    assert post(client, "a", LIGHT) == {"error": "the archive's disk is full"}
    assert client.get("/health").status_code == 503


def test_searching_and_paging(client, line):
    for days, (name, grey) in enumerate([("b[1]", DARK), ("a_1", LIGHT), ("a-2", GLARING), ("a_1", DARK)]):
        add_aged(line, name, grey, 3.5 - days)

    def found(**query):
        numbers, query = [], query | {"limit": 1}
        while query.get("before", True):
            page = client.get("/results", params=query).json()
            numbers += [each["id"] for each in page["results"]]
            query["before"] = page["next"]
        return numbers

    two_days_ago = datetime.now() - timedelta(2)
    assert found() == found(product="tile") == found(product="Tile") == [4, 3, 2, 1]
    assert found(part="a_1") == found(part="a_*") == [4, 2]
    assert found(part="*[1]") == found(part="b[1]") == [1]
    assert found(rule="light") == found(rule="light", verdict="anomalous", product="tile") == [4, 1]
    assert found(part="a_1", rule="light") == found(rule="light", since=two_days_ago.isoformat()) == [4]
    assert found(verdict="normal") == [2]
    assert found(until=two_days_ago.astimezone().isoformat()) == [2, 1]
    assert found(part="' OR 1 --") == found(product="other") == found(rule="light", verdict="normal") == []
    assert found(since="0001-01-01T00:00") == found(until="9999-12-31T23:59") == [4, 3, 2, 1]
    assert client.get("/results?verdict=good").status_code == 400
    assert client.get("/products/tile/yield").json() == {
        "verdicts": {"anomalous": 3, "normal": 1},
        "reasons": {"light": 2, "not_glaring": 1},
    }


def test_export_keeps_text_as_text(client):
    post(client, "=1+1", DARK)
    post(client, "Größe, 2", LIGHT)
    rows = list(csv.DictReader(io.StringIO(client.get("/results.csv").content.decode("utf-8-sig"))))
    assert [(row["input"], row["rules"], row["facts"]) for row in rows] == [
        ("Größe, 2", "", "grey(200)"),
        ("'=1+1", "light", "grey(50)"),
    ]
    lines = client.get(f"/results.jsonl?part={quote('=1+1')}").text.splitlines()
    assert [json.loads(each)["input"] for each in lines] == ["=1+1"]


def kept(line):
    found = [(each["input"], each["has_photo"]) for each in results(line)]
    assert len(list(line.archive.root.glob("photos/*/*/*"))) == sum(has_photo for _, has_photo in found)
    return found


def test_age_drops_good_photos_first(line):
    for name, grey, days in [("gone", DARK, 366), ("bad", DARK, 40), ("good", LIGHT, 31), ("new", LIGHT, 29)]:
        add_aged(line, name, grey, days)
    eventually(lambda: [each["has_photo"] for each in results(line)] == [True, False, True])
    assert kept(line) == [("bad", True), ("good", False), ("new", True)]


def test_size_drops_good_photos_then_others_then_results(line, monkeypatch):
    monkeypatch.setattr("logicad_rules.line.archive.retention._AT_ONCE", 1)
    for name, grey in [("bad", DARK), ("good", LIGHT), ("fine", LIGHT)]:
        add_aged(line, name, grey, 0)
    assert not Retention(line.archive, Limits()).step()
    size = Retention(line.archive, Limits()).size()
    retention = Retention(line.archive, Limits((size - 1) / 1e9))
    assert [retention.step(), retention.step()] == [True, False]
    assert kept(line) == [("bad", True), ("good", False), ("fine", True)]
    retention, steps = Retention(line.archive, Limits(1e-9)), []
    while retention.step():
        steps.append([has_photo for _, has_photo in kept(line)])
    assert steps == [[True, False, False], [False] * 3, [False] * 2, [False], []]
    add_aged(line, "next", LIGHT, 0)
    assert results(line)[0]["id"] == 4


def test_an_archive_that_cannot_be_used_is_refused(tmp_path):
    Archive(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "archive.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(LogicadError, match="version 2; upgrade"):
        Archive(tmp_path)
    (tmp_path / "archive.sqlite").write_text("something else " * 100)
    with pytest.raises(LogicadError, match="not a database"):
        Archive(tmp_path)


@pytest.mark.slow
def test_two_stations_cannot_share_an_archive(line):
    with pytest.raises(LogicadError, match="another station"):
        Archive(line.archive.root)


def test_a_review_copies_the_photo_for_learning(client, line, folder):
    post(client, "a", DARK)

    def review(**label):
        assert client.put("/edit/reviews/1", params=label).status_code == 200
        photos = client.get("/edit/reviews?product=tile").json()
        on_disk = [path.relative_to(folder).as_posix() for path in folder.glob("tile/reviewed/*/*")]
        assert on_disk == photos["good"] + photos["bad"]
        assert client.get("/results/1").json()["label"] == label.get("label")
        return {label: [(folder / name).read_bytes() for name in names] for label, names in photos.items()}

    assert review(label="good") == {"good": [tile(DARK)], "bad": []}
    assert review(label="bad") == {"good": [], "bad": [tile(DARK)]}
    assert review() == {"good": [], "bad": []}
    assert client_of(line, editing=False).put("/edit/reviews/1?label=good").status_code == 404


def test_a_reviewed_photo_that_the_rules_name_stays(client, line, folder):
    post(client, "a", DARK)
    client.put("/edit/reviews/1?label=bad")
    (name,) = client.get("/edit/reviews?product=tile").json()["bad"]
    (folder / "tile.logic").write_text(f'{TILE}example dark violates light: photo "{name}"\n')
    eventually(lambda: line.products.find("tile").state.condition == "ready")
    client.put("/edit/reviews/1?label=good")
    assert (folder / name).exists()
    assert client.get("/edit/reviews?product=tile").json()["bad"] == []


def replayed(client, text, product="tile"):
    changes, skipped, query = [], 0, {"product": product}
    while query.get("after", True):
        answer = client.post("/edit/replay", params=query, json={"text": text}).json()
        changes += [(each["input"], each["was"], each["verdict"]) for each in answer["changes"]]
        skipped, query["after"] = skipped + answer["skipped"], answer["next"]
    return changes, skipped


@pytest.mark.parametrize("seconds", [0, 100])
def test_replay_shows_new_passes_first_and_needs_no_photo(client, eye, monkeypatch, seconds):
    monkeypatch.setattr("logicad_rules.server.reviewing.REPLAY_SECONDS", seconds)
    for name, grey in [("dark", DARK), ("black", 0), ("light", LIGHT), ("grey", 120)]:
        post(client, name, grey)
    eye.look = pytest.fail
    assert replayed(client, TILE) == ([], 0)
    assert replayed(client, TILE.replace("100", "40").replace("250", "150")) == (
        [("dark", "anomalous", "normal"), ("light", "normal", "anomalous")],
        0,
    )


def test_replay_judges_photos_again_for_a_new_measure(folder):
    (folder / "tile.logic").write_text(PINS)
    (folder / "a.png").write_bytes(photo())
    with line_in(folder, make_inspector=with_detector) as line:
        client = client_of(line)
        for name, places in [("gone", (50, 150, 250)), ("left", (10, 60, 110)), ("right", (150, 250, 350))]:
            client.post("/products/pins/check", params={"id": name}, content=photo(places))
        History(line.archive).get(1).photo.unlink()
        text = f"{PINS}rule placed: forall p in pin: center_x(p) < 300\n"
        assert replayed(client, text, "pins") == ([("right", "normal", "anomalous")], 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--source in", "`--source` needs `--archive`"),
        ("--archive a --modbus 5020", "`--modbus` needs `--source`"),
        ("--archive a --keep-days 0", "would drop everything"),
        ("--archive a --source in --modbus plc", "expected a port"),
        ("--archive a --source in --product tiles", "no product `tiles`"),
        ("--archive a --source in --modbus 0 --deadline 100 --latency 100", "no part could pass"),
    ],
)
def test_wrong_options_are_named(cli, folder, monkeypatch, options, message):
    monkeypatch.chdir(folder)
    code, _, error = cli("serve", "--port", "0", *options.split())
    assert code == 2
    assert message in error
