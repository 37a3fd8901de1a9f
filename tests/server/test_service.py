import base64
import json
import mimetypes
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families

from logicad_rules import load
from logicad_rules.server.schemas import Checked
from tests.scripted_server import ScriptedServer
from tests.service import BAD, GOOD, KIT, PATIENCE, eventually, form, serving

pytestmark = pytest.mark.slow

CHECK = "/products/kit/check"
TOKEN = "a-token-for-this-test"


@pytest.fixture(scope="module")
def line(board):
    (board.parent / "kit.logic").write_text(KIT)
    arguments = (
        "--rules",
        board,
        board.parent / "kit.logic",
        "breakfast_box",
        "--max-upload",
        1,
        "--queue",
        3,
    )
    with serving(board.parent / "log", *arguments, "--allow-host", "Line.test") as service:
        yield service


def metric(service, name, **labels):
    families = text_string_to_metric_families(service.ask("GET", "/metrics").body.decode())
    samples = (sample for family in families for sample in family.samples if sample.name == name)
    (found,) = (sample.value for sample in samples if labels.items() <= sample.labels.items())
    return found


def test_a_photo_gets_the_json_of_check_under_the_callers_id(line, board, cli):
    lines = cli("check", board.parent / "pictures", "--rules", board, "--format", "jsonl").out.splitlines()
    results = list(map(json.loads, lines))
    assert {each["verdict"] for each in results} == {"normal", "anomalous", "unknown"}
    untimed = {"seconds": 0, "checked_at": ""}
    for expected in results:
        photo = (board.parent / expected["input"]).read_bytes()
        raw = line.ask("POST", "/products/fuse_board/check?id=n%C2%BA%207", photo)
        for answer in (raw, line.ask("POST", "/products/fuse_board/check", *form(photo=photo, id="nº 7"))):
            assert answer.status == 200
            assert answer.json | untimed == expected | untimed | {"input": "nº 7"}
            Checked.model_validate(answer.json)


def test_the_overlay_and_the_fix_come_when_asked_for(line, board):
    photo = (board.parent / "pictures/missing_screw.jpg").read_bytes()
    full = line.ask("POST", "/products/fuse_board/check?overlay=true&fix=true", photo).json
    assert base64.b64decode(full["overlay"]).startswith(b"\xff\xd8")
    assert "screw" in full["repair"]["steps"][0]["text"]
    assert not {"overlay", "repair"} & line.ask("POST", "/products/fuse_board/check", photo).json.keys()


@pytest.mark.parametrize(
    "body", [BAD, "\ufeff" + BAD.replace("; ", "\r\n"), {"facts": BAD}, {"id": 9, "facts": BAD.split("; ")}]
)
def test_facts_come_as_text_or_as_json(line, body):
    result = line.ask("POST", f"{CHECK}?id=7", body).json
    assert (result["input"], result["violations"][0]["rules"]) == ("7", ["two_nuts"])


def test_each_of_many_callers_gets_its_own_answer_or_a_503(line):
    def ask(number):
        answer = line.ask("POST", CHECK, {"id": number, "facts": (GOOD, BAD)[number % 2]})
        return answer.status == 503 or (answer.json["input"], answer.json["verdict"])

    with ThreadPoolExecutor(16) as pool:
        answers = {n: each for n, each in enumerate(pool.map(ask, range(160))) if each is not True}
    assert answers and answers == {n: (str(n), ("normal", "anomalous")[n % 2]) for n in answers}


def test_what_is_no_photo_is_an_error_result(line):
    answer = line.ask("POST", "/products/fuse_board/check?id=7", b"")
    assert (answer.status, answer.json["verdict"], answer.json["input"]) == (422, "error", "7")
    assert line.ask("POST", CHECK, "").json["verdict"] == "unknown"


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "message"),
    [
        ("/products/kitt/check", GOOD, {}, 404, "did you mean `kit`?"),
        (CHECK, {"id": "a"}, {}, 400, "either `facts` or a `description`"),
        (CHECK, {"facts": 3}, {}, 400, "`facts"),
        (CHECK, b'{"facts": "a", "facts": "b"}', {"Content-Type": "application/json"}, 400, "twice"),
        (CHECK, b"{", {"Content-Type": "application/json"}, 400, "invalid json"),
        (CHECK, GOOD.encode("utf-16"), {"Content-Type": "text/plain"}, 400, "not UTF-8"),
        (CHECK, b"--", {"Content-Type": "multipart/form-data"}, 400, "cannot read the form"),
        (f"{CHECK}?overlay=perhaps", GOOD, {}, 400, "overlay"),
        pytest.param(CHECK, b"x" * 8_000_000, {"Connection": "close"}, 413, "1,000,000", id="large"),
        (CHECK, iter([b"x" * 100_000] * 30), {}, 413, "1,000,000 bytes"),
        (CHECK, GOOD, {"Host": "other.test"}, 421, "--allow-host"),
        (CHECK, GOOD, {"Host": "localhost.other.test:80"}, 421, "--allow-host"),
        (CHECK, GOOD, {"Origin": "http://other.test"}, 403, "may not use"),
        (CHECK, GOOD, {"Origin": "http://127.0.0.1"}, 403, "may not use"),
        (CHECK, GOOD, {"Origin": "null"}, 403, "may not use"),
        ("/edit/products", {"name": "a", "folder": "good"}, {}, 404, "Not Found"),
    ],
)
def test_a_refusal_says_why(line, path, body, headers, status, message):
    answer = line.ask("POST", path, body, headers)
    assert answer.status == status
    assert message in answer.json["error"]


@pytest.mark.parametrize(
    "headers", [{"Host": "line.test:81", "Origin": "http://line.test:81"}, {"Origin": "https://line.test"}]
)
def test_an_allowed_name_is_served(line, headers):
    assert line.ask("POST", CHECK, GOOD, headers).status == 200


def test_a_full_queue_gives_503_and_recovers_when_uploads_are_cut_off(line):
    with ExitStack() as stack:
        for _ in range(3):
            slow = stack.enter_context(closing(line.connect()))
            slow.request("POST", CHECK, b"half", {"Content-Length": "8"})
        eventually(lambda: metric(line, "logicad_queue") == 3)
        refused = line.ask("POST", CHECK, b"x" * 900_000, {"Connection": "close"})
        assert (refused.status, refused.headers["retry-after"]) == (503, "1")
        assert line.ask("GET", "/health").status == 200
    eventually(lambda: metric(line, "logicad_queue") == 0)
    assert line.ask("POST", CHECK, GOOD).json["verdict"] == "normal"
    assert "Traceback" not in line.log.read_text()


def test_metrics_count_verdicts_rules_and_time_but_not_trials(line):
    for query in ("", "", "?trial=true"):
        line.ask("POST", f"/products/breakfast_box/check{query}", "left(apple, 1); left(nectarine, 1)")
    product = {"product": "breakfast_box"}
    assert metric(line, "logicad_verdicts_total", verdict="anomalous", **product) == 2
    assert metric(line, "logicad_verdicts_total", verdict="normal", **product) == 0
    assert metric(line, "logicad_violations_total", rule="one_large_fruit", **product) == 2
    assert metric(line, "logicad_check_seconds_count", **product) == 2


def test_openapi_describes_every_way_to_post(line):
    description = line.ask("GET", "/openapi.json").json
    operation = description["paths"]["/products/{product}/check"]["post"]
    assert {"image/*", "text/plain", "application/json"} <= operation["requestBody"]["content"].keys()
    assert "rules_sha256" in description["components"]["schemas"]["Checked"]["required"]


def test_changed_rules_are_reloaded_and_broken_ones_pass_nothing_loudly(start, kit, caplog):
    shared = kit.with_name("shared.inc")
    shared.write_text("rule few: has(bolt) < 9")
    kit.write_text(whole := f'{KIT}include "shared.inc"')
    service = start(kit.parent, editing=False)

    def check(facts=GOOD):
        return service.ask("POST", CHECK, facts).json

    shared.write_text("rule few: has(bolt) < 8")
    second = load(kit).sha256
    eventually(lambda: check()["verdict"] == "normal")
    assert check()["rules_sha256"] == second and "warning" not in check()

    for breaking, message in [
        (lambda: shared.write_text("rule few: has(blot) < 9"), "unknown item `blot`"),
        (lambda: kit.write_text("product kit"), "has no rule"),
        (lambda: kit.write_text(f'{KIT}include "../log"'), "outside the folder"),
        (kit.unlink, "cannot read"),
    ]:
        breaking()
        eventually(lambda message=message: message in caplog.text)
        assert (check()["verdict"], check(BAD)["verdict"]) == ("unknown", "anomalous")
        assert check()["rules_sha256"] == second
        assert message in check()["reason"] and message in check(BAD)["warning"]
        health = service.ask("GET", "/health")
        assert (health.status, health.json["products"][0]["status"]) == (503, "stale")
        assert metric(service, "logicad_rules_ready", sha256=second) == 0

    shared.write_text("rule few: has(bolt) < 9")
    kit.write_text(whole)
    eventually(lambda: check()["verdict"] == "normal")
    assert service.ask("GET", "/health").status == 200


def test_scripts_keep_their_media_type_whatever_the_system_says(start, kit):
    mimetypes.add_type("text/plain", ".js")
    answer = start(kit.parent).ask("GET", "/static/main.js")
    assert answer.headers["content-type"].startswith("text/javascript")


def test_caches_stay_inside_the_folder(serve, kit, tmp_path):
    home, photo = tmp_path / "home", tmp_path / "part.png"
    home.mkdir()
    Image.new("RGB", (32, 32)).save(photo)
    with ScriptedServer() as model:
        service = serve(
            *("--rules", "breakfast_box", "--folder", kit.parent, "--no-regions", "--no-outlier-filter"),
            OPENAI_BASE_URL=model.url,
            LOGICAD_CACHE="",
            **dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(home)),
        )
        assert service.ask("POST", "/products/breakfast_box/check", photo.read_bytes()).status == 200
    assert not list(home.iterdir())
    assert [each.name for each in kit.with_name(".logicad-cache").iterdir()] == ["replies"]


def test_a_token_guards_all_but_the_page_and_the_sign_of_life(serve, kit):
    service = serve("--folder", kit.parent, "--edit", LOGICAD_TOKEN=TOKEN)
    for path in ("/health", "/metrics", "/openapi.json", "/products/kit/rules", "/edit/folders"):
        assert service.ask("GET", path).status == 401
        assert service.ask("GET", path, None, {"Authorization": "Bearer é"}).status == 401
        assert service.ask("GET", path, None, {"Authorization": f"Bearer {TOKEN}"}).status == 200
    assert service.ask("POST", CHECK, GOOD).status == 401
    assert service.ask("GET", "/static/../products/kit/rules").status == 404
    assert [service.ask("GET", path).status for path in ("/", "/static/main.js", "/alive")] == [200] * 3
    if os.name == "posix":
        service.process.send_signal(signal.SIGINT)
        assert service.process.wait(PATIENCE) == 130
        assert "Traceback" not in service.log.read_text()


def test_it_does_not_start_unsafe_or_broken(cli, kit, tmp_path, monkeypatch):
    def refusal(*arguments):
        run = cli("serve", "--port", 0, *arguments)
        assert run.code == 2
        return run.err

    monkeypatch.delenv("LOGICAD_TOKEN", raising=False)
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it bound the address"))
    assert "LOGICAD_TOKEN" in refusal("--rules", kit, "--host", "0.0.0.0")
    monkeypatch.setenv("LOGICAD_TOKEN", "short")
    assert "16 or more" in refusal("--rules", kit)
    monkeypatch.undo()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen" in refusal("--rules", kit, "--port", taken.getsockname()[1])
    assert "not a certificate" in refusal("--rules", kit, "--certificate", kit)
    assert "no rules to serve" in refusal("--folder", tmp_path)
    (tmp_path / "copy.logic").write_text(KIT)
    assert "both for the product `kit`" in refusal("--rules", kit, tmp_path / "copy.logic")
    assert "give a `--folder` that holds it" in refusal(
        "--rules", tmp_path / "copy.logic", "--folder", kit.parent
    )
    kit.write_text(f"{KIT}rule x: has(blot) = 1")
    assert "unknown item `blot`" in refusal("--rules", kit)
