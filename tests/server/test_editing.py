import io
import json
from urllib.parse import quote

import pytest
from PIL import Image

from logicad_rules import Inspector, LogicadError
from tests.server.in_process import running
from tests.server.pins import PINS, photo, with_detector
from tests.service import KIT, form

pytestmark = pytest.mark.slow

SECRET = "rule kept_outside: 1 = 1"


def png(colour="red"):
    content = io.BytesIO()
    Image.new("RGB", (40, 30), colour).save(content, "PNG")
    return content.getvalue()


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editing") / "line"
    (folder / "good").mkdir(parents=True)
    (folder / "kit.logic").write_text(KIT)
    (folder / "good/a.png").write_bytes(png())
    (folder.parent / "private").mkdir()
    (folder.parent / "private/b.png").write_bytes(png())
    (folder.parent / "private/b.logic").write_text(SECRET)
    (folder / "link").symlink_to(folder.parent / "private")
    (folder / "good/b.png").symlink_to(folder.parent / "private/b.png")
    (folder / "shared.inc").write_text('include "link/b.logic"')
    return folder


@pytest.fixture(scope="module")
def service(line):
    with running(line) as service:
        yield service


def read(service):
    return service.ask("GET", "/products/kit/rules").json


def save(service, draft):
    return service.ask("PUT", "/edit/rules?product=kit", draft)


def try_on(service, draft, name):
    return service.ask(
        "POST", f"/edit/try?product=kit&name={quote(name)}", *form(draft=json.dumps(draft).encode())
    )


def test_saving_keeps_the_files_form_and_never_overwrites_another_change(service, line):
    file = line / "kit.logic"
    file.write_text(f"# é\n{KIT}", encoding="utf-8-sig", newline="\r\n")
    file.chmod(0o640)
    original, opened = file.read_bytes(), read(service)
    saved = save(service, opened | {"text": f"{opened['text']}# more\n"})
    assert file.read_bytes() == original + b"# more\r\n"
    assert (saved.json, file.stat().st_mode & 0o777) == (read(service), 0o640)

    assert save(service, opened).status == 409
    assert "unknown item" in save(service, saved.json | {"text": f"{KIT}rule x: has(blot) = 1"}).json["error"]
    assert file.read_bytes() == original + b"# more\r\n"
    assert not list(line.glob(".*"))


@pytest.mark.parametrize(
    "declaration",
    [
        'include "../private/b.logic"',
        'include "..\\private\\b.logic"',
        'include "link/b.logic"',
        'include "shared.inc"',
        'include "{private}/b.logic"',
        'reference "good/b.png"',
        'reference "good/a.png"\nfrom "../private/b.logic"',
    ],
)
def test_rules_reach_nothing_outside_the_folder(service, line, declaration):
    draft = {"text": KIT + declaration.format(private=line.parent / "private"), "photo": "good/a.png"}
    answers = [
        service.ask("POST", f"/edit/{route}?product=kit", draft) for route in ("change", "masks", "learn")
    ]
    for answer in [*answers, try_on(service, draft, "good/a.png"), save(service, read(service) | draft)]:
        assert b"outside the folder" in answer.body and b"kept_outside" not in answer.body


@pytest.mark.parametrize(
    "name", ["../private/b.png", "link/b.png", "good/b.png", "{private}/b.png", "a\0.png"]
)
def test_photos_outside_the_folder_are_not_read(service, line, name):
    name = name.format(private=line.parent / "private")
    assert service.ask("GET", f"/edit/photo?product=kit&name={quote(name)}").status == 403
    assert try_on(service, {"text": KIT}, name).status == 403
    assert service.ask("POST", "/edit/learn?product=kit", {"text": KIT, "photos": [name]}).status == 403


def test_only_photos_inside_the_folder_are_listed(service):
    assert service.ask("GET", "/edit/photos?product=kit&folder=good").json == ["good/a.png"]
    assert service.ask("GET", "/edit/photos?product=kit&folder=..").status == 403
    assert "link" not in service.ask("GET", "/edit/folders").json


def test_uploads_stay_inside_and_replace_nothing(service, line):
    def upload(number, name, content):
        return service.ask("PUT", f"/edit/uploads/{number}?name={quote(name)}", content).status

    def start(name, number):
        return service.ask("POST", "/edit/products", {"name": name, "upload": number}).status

    assert upload(1, "../../../c.png", png()) == upload(2, "c.png", png("blue")) == 200
    assert upload(1, "d.png", b"words") == upload(1, "d.logic", png()) == upload("..", "d.png", png()) == 400
    assert (start("kit", 1), start("link", 1), start("tray", 1)) == (409, 403, 201)
    assert service.ask("POST", "/edit/uploads/2?product=tray&label=good").json == {"folder": "tray/good-2"}
    assert [(path.name, path.read_bytes()) for path in (line / "tray/good").iterdir()] == [("c.png", png())]
    assert len(list((line.parent / "private").iterdir())) == 2


def test_a_new_product_takes_no_name_that_is_in_use_and_checks_nothing_yet(service, line):
    def start(name):
        return service.ask("POST", "/edit/products", {"name": name, "folder": "good"}).status

    (line / "notes.logic").write_text("mine")
    assert [start(name) for name in ("Pin tray", "pin_tray", "KIT", "notes", "../")] == [
        201,
        409,
        409,
        409,
        400,
    ]
    assert (line / "pin_tray.logic").read_text() == 'product pin_tray\n\nreference "good/a.png":\n'
    assert (line / "notes.logic").read_text() == "mine"
    assert service.ask("POST", "/products/pin_tray/check", png()).status == 503


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        (f"{PINS}zone near at 0, 0, 99, 99 follows pin", "must show exactly one, not 3"),
        (f"{PINS}ignore at 40, 40, 100, 100", "is not in what is inspected"),
        (f"{PINS}part cap\nrule capped: count(cap) = 1", "no reference marks the part `cap`"),
        (PINS.replace("a.png", "b.png"), "cannot read the reference `b.png`"),
    ],
)
def test_what_the_line_cannot_run_is_a_mistake_and_is_not_saved(start, kit, text, mistake):
    kit.with_name("a.png").write_bytes(photo())
    service = start(kit.parent, make_inspector=with_detector)
    outline = service.ask("POST", "/edit/change?product=kit", {"text": text}).json
    assert mistake in outline["problems"][0]["message"]
    assert mistake in save(service, read(service) | {"text": text}).json["error"]
    assert kit.read_text() == KIT


def test_a_product_in_service_is_not_saved_without_rules_or_untaught(start, kit, monkeypatch):
    kit.with_name("a.png").write_bytes(photo())
    service = start(kit.parent)
    assert "has no rule" in save(service, read(service) | {"text": "product kit"}).json["error"]

    def fail(_):
        raise LogicadError("cannot teach `pin`")

    monkeypatch.setattr(Inspector, "prepare", fail)
    assert "cannot teach" in save(service, read(service) | {"text": PINS}).json["error"]
    assert kit.read_text() == KIT
    outline = service.ask("POST", "/edit/change?product=kit", {"text": PINS}).json
    assert outline["problems"] == [{"message": "cannot teach `pin`"}]
    monkeypatch.setattr(Inspector, "prepare", lambda _: None)
    assert save(service, read(service) | {"text": PINS}).status == 200
