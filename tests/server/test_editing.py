import io
from urllib.parse import quote

import pytest
from PIL import Image

from logicad_rules import LogicadError, loads
from logicad_rules.server.markup import Drawn, Markup
from tests.service import BAD, KIT, serving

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
    with serving(line.parent / "log", "--folder", line, "--edit") as service:
        yield service


def read(service):
    return service.ask("GET", "/products/kit/rules").json


def save(service, draft):
    return service.ask("PUT", "/edit/rules?product=kit", draft)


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
    draft = {"text": KIT + declaration.format(private=line.parent / "private"), "photos": ["good/a.png"]}
    answers = [
        service.ask("POST", f"/edit/{route}?product=kit", draft | {"name": "a", "facts": BAD})
        for route in ("change", "try", "masks", "learn")
    ]
    for answer in [*answers, save(service, read(service) | draft)]:
        assert b"outside the folder" in answer.body and b"kept_outside" not in answer.body


@pytest.mark.parametrize(
    "name", ["../private/b.png", "link/b.png", "good/b.png", "{private}/b.png", "a\0.png"]
)
def test_photos_outside_the_folder_are_not_read(service, line, name):
    name = name.format(private=line.parent / "private")
    assert service.ask("GET", f"/edit/photo?product=kit&name={quote(name)}").status == 403
    assert service.ask("POST", "/edit/try?product=kit", {"text": KIT, "name": name}).status == 403
    assert service.ask("POST", "/edit/learn?product=kit", {"text": KIT, "photos": [name]}).status == 403


def test_only_photos_inside_the_folder_are_listed(service):
    assert service.ask("GET", "/edit/photos?product=kit&folder=good").json == ["good/a.png"]
    assert service.ask("GET", "/edit/photos?product=kit&folder=..").status == 403
    assert "link" not in service.ask("GET", "/edit/folders").json


def test_uploads_stay_inside_and_replace_nothing(service, line):
    def upload(product, name, content):
        return service.ask("PUT", f"/edit/photo?product={product}&name={quote(name)}", content).status

    assert upload("tray", "../../../c.png", png()) == upload("tray", "c.png", png()) == 200
    assert upload("tray", "c.png", png("blue")) == upload("kit", "c.png", png()) == 409
    assert not (line / "kit").exists()
    assert upload("tray", "d.png", b"words") == upload("tray", "d.logic", png()) == 400
    assert (upload("..", "d.png", png()), upload("link", "d.png", png())) == (400, 403)
    assert [(path.name, path.read_bytes()) for path in (line / "tray/good").iterdir()] == [("c.png", png())]
    assert len(list((line.parent / "private").iterdir())) == 2


def test_a_new_product_takes_no_name_that_is_in_use_and_checks_nothing_yet(service, line):
    def start(name):
        return service.ask("POST", "/edit/products", {"name": name, "folder": "good"}).status

    (line / "notes.logic").write_text("mine")
    assert [start(name) for name in ("Pin tray", "pin_tray", "KIT", "notes", "../up")] == [
        201,
        409,
        409,
        409,
        400,
    ]
    assert (line / "pin_tray.logic").read_text() == 'product pin_tray\n\nreference "good/a.png":\n'
    assert (line / "notes.logic").read_text() == "mine"
    assert service.ask("POST", "/products/pin_tray/check", png()).status == 503


def mark(name, corners=(1, 2, 3, 4), photo="a.png", **more):
    return Drawn(role="mark", name=name, corners=corners, photo=photo, **more)


COMMENTED = """\
# top
product tray

part pin  # the steel ones

reference "a.png":  # by day
    pin at 10, 10, 20, 20  # bent
    # second row
    pin at 30, 30,  # split
        40, 40

rule two "One pin, two pins": count(pin) = 2  # agreed
"""


def test_changes_leave_all_else_in_the_text_as_it_is():
    markup = Markup(COMMENTED).with_box(mark("pin", (11, 10, 21, 20)), 0)
    assert markup.text == COMMENTED.replace("10, 10, 20, 20", "11, 10, 21, 20")
    added = Markup(COMMENTED).with_box(mark("Cap nut", kind="brass"))
    assert (
        "sort cap_nut_kind: brass\n" in added.text
        and "40, 40\n    cap_nut brass at 1, 2, 3, 4\n" in added.text
    )
    assert added.without_box(2).text == COMMENTED
    assert Markup(COMMENTED).with_reference('b "2".png').without_reference('b "2".png').text == COMMENTED


@pytest.mark.parametrize(
    "change",
    [
        lambda markup: markup.without_box(0),
        lambda markup: markup.without_box(1).without_box(0),
        lambda markup: markup.with_box(mark("nail", bulk=True), 1),
        lambda markup: markup.with_box(Drawn(role="ignore", corners=(1, 2, 3, 4)), 1),
        lambda markup: markup.without_reference("a.png"),
    ],
)
def test_no_change_loses_a_comment_or_breaks_the_file(change):
    text = change(Markup(COMMENTED)).text
    assert text != COMMENTED and text.count("#") == COMMENTED.count("#")
    assert len(loads(text).file.rules) == 2


@pytest.mark.parametrize(
    "reference",
    ['reference "a.png"', 'reference "a.png" :  # note', 'reference "a.png"\n  from "a.json" # note'],
)
def test_the_first_mark_joins_a_reference_however_that_is_written(reference):
    markup = Markup(f"{reference}\nrule one: count(pin) = 1").with_box(mark("pin"))
    assert [each.part for each in loads(markup.text).file.references[0].marks] == ["pin"]


def test_a_box_is_found_by_its_place_and_then_by_its_name():
    markup = Markup(COMMENTED).with_box(mark("nail", (30, 30, 40, 40))).without_box(0)
    assert [markup.index_of(mark(name, (30, 30, 40, 40))) for name in ("Pins", "nail")] == [0, 1]
    with pytest.raises(LogicadError, match="no longer in the text"):
        markup.index_of(mark("pin", (10, 10, 20, 20)))


def test_a_new_mark_does_not_take_bulk_from_its_part():
    markup = Markup('part almond bulk\nreference "a.png"').with_box(mark("Almonds"))
    assert markup.text.startswith("part almond bulk\n")
    assert markup.with_box(mark("almond"), 0).text.startswith("part almond\n")


def test_a_part_drawn_around_others_goes_under_them():
    markup = Markup(COMMENTED).with_box(mark("tray", (25, 25, 90, 90)))
    assert [box.name for box in markup.boxes] == ["pin", "tray", "pin"]


def test_boxes_can_be_drawn_while_a_rule_is_broken():
    markup = Markup(f"{COMMENTED}rule half: count(").with_box(mark("pins"))
    assert len(markup.boxes) == 3 and markup.text.count("part ") == 1


@pytest.mark.parametrize("name", ["", "2nd", "a: b", 'x\ninclude "y"', "zone"])
def test_what_is_no_name_is_refused(name):
    with pytest.raises(LogicadError, match="name"):
        Markup(COMMENTED).with_box(mark(name))
