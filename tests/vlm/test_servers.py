"""Servers that fail, and servers that differ."""

import inspect
import json
import logging
import socket

import pytest

from logicad_perception.vlm.settings import Settings
from tests.scripted_server import DESCRIPTION, FACTS, completion, failure

pytestmark = pytest.mark.slow

KEY = "sk-test-0123456789abcdef"
GOOD = {"describe": DESCRIPTION, "formalise": FACTS}


def test_with_no_endpoint_the_error_says_what_to_set(cli, photo):
    done = cli("check", photo, "--rules", "breakfast_box")
    assert done.code == 2
    assert all(
        word in done.out + done.err for word in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "measured parts")
    )


@pytest.mark.parametrize("stage", ["describe", "formalise", "embed"])
@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_failing_server_is_an_error(check, server, stage, status):
    server.script |= {"describe": [DESCRIPTION, f"{DESCRIPTION} Yes."], stage: failure(status)}
    result = check()
    assert result["verdict"] == "error"
    assert f"answered {status} (it went wrong)" in result["reason"]


@pytest.mark.parametrize("status", [429, 503])
def test_the_client_tries_again(check, server, status):
    server.script["formalise"] = [failure(status), failure(status), FACTS]
    assert check()["verdict"] == "normal"
    assert len(server.of("formalise")) == 3


@pytest.mark.parametrize("stage", GOOD)
def test_a_hang_is_an_error(check, server, stage):
    server.script[stage] = lambda _: server.closing.wait() and GOOD[stage]
    result = check("--request-timeout", "0.3", "--retries", "0")
    assert result["verdict"] == "error"
    assert "gave no answer in 0.3 s" in result["reason"]


def test_a_closed_port_is_an_error(check, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:secret@127.0.0.1:{unused.getsockname()[1]}/v1")
        reason = check("--retries", "0")["reason"]
    assert reason.startswith("cannot reach `127.0.0.1:")
    assert "secret" not in reason


@pytest.mark.parametrize("url", ["127.0.0.1:8000", "http://127.0.0.1:port/v1", "http://[::1"])
def test_a_malformed_address_is_named(check, monkeypatch, url):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    assert "`OPENAI_BASE_URL` is not an address" in check()["reason"]


@pytest.mark.parametrize(
    "body", [b"<html>", b"", b"[" * 100_000, {}, {"choices": []}, {"choices": [None]}, [1]]
)
def test_an_answer_that_is_no_completion_is_an_error(check, server, body):
    server.script["formalise"] = 200, body
    result = check()
    assert result["verdict"] == "error"
    assert "sent no" in result["reason"]


@pytest.mark.parametrize("stage", GOOD)
@pytest.mark.parametrize(
    ("flawed", "reason"),
    [
        (lambda _: completion(None), "empty"),
        (lambda _: completion(" \n"), "empty"),
        (lambda text: completion(text, refusal="No."), "refused"),
        (lambda _: completion("I'm sorry, I can't help with that."), "refused"),
        (lambda text: completion(text, "content_filter"), "refused"),
        (lambda text: completion(text, "length"), "cut off"),
        (lambda text: completion(text, None), "does not say that the model finished"),
        (lambda text: completion(text * 1000), "over the limit"),
    ],
)
def test_one_flawed_answer_among_good_ones_is_unknown_and_not_cached(check, server, stage, flawed, reason):
    server.script[stage] = [flawed(GOOD[stage]), GOOD[stage]]
    result = check()
    assert result["verdict"] == "unknown"
    assert reason in result["reason"]
    assert check()["verdict"] == "normal"


def test_an_answer_that_uses_every_token_was_cut_off(check):
    assert "cut off" in check("--max-tokens", "10")["reason"]


def test_refused_parameters_are_left_out(check, server):
    def reasoning_model(request):
        if "max_tokens" in request.body:
            return failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if "temperature" in request.body:
            return failure(400, "'temperature' does not support 0 with this model.")
        return GOOD[request.stage]

    server.script |= dict.fromkeys(GOOD, reasoning_model)
    assert check()["verdict"] == "normal"
    (request,) = server.of("formalise")
    assert set(request.body) == {"model", "messages", "max_completion_tokens"}


def test_a_server_that_keeps_complaining_is_an_error(check, server):
    server.script["describe"] = failure(400, "temperature, max_tokens, max_completion_tokens")
    assert check()["verdict"] == "error"


@pytest.mark.parametrize("embed", [failure(404), failure(501), (200, {"data": [{"embedding": [0]}] * 3})])
def test_without_any_embeddings_every_description_is_kept(check, server, no_local_models, embed):
    server.script |= {"describe": lambda request: f"{DESCRIPTION} {request.number}", "embed": embed}
    result = check()
    assert result["verdict"] == "normal"
    assert [each["kept"] for each in result["descriptions"]] == [True] * 3
    assert "`vision` extra" in result["notes"][0]


@pytest.mark.parametrize(
    "echo", [failure(401, f"bad key {KEY[:14]}***"), failure(400, f"Bearer {KEY}"), f"{DESCRIPTION} {KEY}"]
)
def test_the_key_goes_to_the_server_and_nowhere_else(check, server, monkeypatch, tmp_path, caplog, echo):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script["describe"] = echo
    written = [json.dumps(check()), caplog.text, *(each.read_text() for each in tmp_path.rglob("*.json"))]
    assert server.requests[0].authorization == f"Bearer {KEY}"
    assert not any(KEY[:14] in text for text in written)


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"code": 429, "message": "slow down"}},
        {"error": {"code": "503", "message": "slow down"}},
        {"error": {"code": "rate_limit_exceeded", "message": "slow down"}},
        {"choices": [{"error": {"code": 429, "message": "slow down"}, "message": {"content": FACTS}}]},
    ],
)
def test_a_failure_inside_a_200_is_tried_again(check, server, body):
    server.script["formalise"] = [(200, body), (200, body), FACTS]
    assert "slow down" in check("--retries", "0")["reason"]
    assert check()["verdict"] == "normal"
    assert len(server.of("formalise")) == 3


@pytest.mark.parametrize("route", ["", "/", "/chat/completions"])
def test_an_address_keeps_its_query(check, server, monkeypatch, route):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}{route}?api-version=2025-04-01-preview")
    assert check()["verdict"] == "normal"
    assert {each.path for each in server.requests} == {"/v1/chat/completions?api-version=2025-04-01-preview"}


def test_the_default_model_is_current():
    from openai.types.shared import chat_model

    current, _, deprecated = inspect.getsource(chat_model).partition("Deprecated values")
    assert f'"{Settings.model}"' in current
    assert f'"{Settings.model}"' not in deprecated


@pytest.mark.parametrize(
    "answer",
    [
        failure(404, "The model `gpt-4o` has been deprecated, learn more here"),
        failure(404, "The model `gpt-4o` does not exist or you do not have access to it."),
        failure(400, "The model `gpt-4o` has been decommissioned."),
        failure(410, "Gone."),
    ],
)
def test_a_retired_model_says_what_to_do(check, server, answer):
    server.script["describe"] = answer
    reason = check("--model", "gpt-4o")["reason"]
    assert reason.endswith("`gpt-4o` is retired or not offered there, so name a current one with `--model`")


def test_a_model_has_room_to_think(check, server):
    server.script["formalise"] = lambda request: completion(
        FACTS, "stop" if request.body["max_tokens"] > 10_000 else "length"
    )
    assert check()["verdict"] == "normal"


def test_a_limit_beyond_a_small_context_is_left_out(check, server):
    complaint = (
        "This model's maximum context length is 8192 tokens (600 in the messages, 16384 in the completion)."
    )
    server.script["describe"] = lambda request: (
        failure(400, complaint)
        if {"max_tokens", "max_completion_tokens"} & set(request.body)
        else DESCRIPTION
    )
    assert check()["verdict"] == "normal"
