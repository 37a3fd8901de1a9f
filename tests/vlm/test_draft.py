import pytest

from logicad_rules import load
from logicad_rules.learning.drafting import SAMPLE
from tests.scripted_server import completion, failure

pytestmark = pytest.mark.slow

WORDS = "A set has three pencils."
SEEN = "on_desk(pencil, 3)\non_desk(pen, 1)\non_desk(eraser, 1)\nink(blue)"


@pytest.fixture(autouse=True)
def a_good_set(server, no_local_models):
    server.script["formalise"] = SEEN


def test_a_draft_is_written_and_loads(cli, server, tmp_path):
    server.script["draft"] = f"Here it is:\n```logic\n{SAMPLE}```\nEnjoy!"
    assert cli("draft", WORDS, "-o", tmp_path / "set.logic").code == 0
    assert load(tmp_path / "set.logic").file.vocabulary.predicates["ink"].functional
    assert WORDS in server.requests[0].text


def test_a_file_and_a_photo_are_sent(cli, server, tmp_path, photo):
    server.script["draft"] = SAMPLE
    (tmp_path / "my set.txt").write_text(WORDS, encoding="utf-8-sig")
    assert cli("draft", tmp_path / "my set.txt", "--photo", photo).out.endswith(SAMPLE)
    assert cli("draft", "--photo", photo).code == 0
    assert [(f'"{WORDS}"' in each.text, len(each.images)) for each in server.of("draft")] == [
        (True, 1),
        (False, 1),
    ]


@pytest.mark.parametrize(
    ("first", "told"),
    [
        (SAMPLE.replace("on_desk(eraser) >=", "on_desk(erazer) >="), "did you mean `eraser`"),
        (
            SAMPLE.replace("ink(green)", "ink(blue)"),
            "in `green_ink`, the example says that it violates `one_dark_pen`, but it passes",
        ),
        ("predicate clean", "has no rule"),
        (SAMPLE + 'include "private.logic"', "may not `include`"),
        (SAMPLE + 'reference "private.png"', "may not have"),
        (SAMPLE + 'good "private"', "may not have"),
        (completion(SAMPLE, "length"), "cut off"),
    ],
)
def test_mistakes_go_back_to_the_model(cli, server, first, told):
    server.script["draft"] = [first, SAMPLE]
    done = cli("draft", WORDS)
    assert done.out.endswith(SAMPLE)
    assert "attempt 1 of 4" in done.err
    assert told in server.requests[1].text


def test_attempts_are_bounded_and_nothing_is_written(cli, server, tmp_path):
    server.script["draft"] = "What a lovely product!"
    done = cli("draft", WORDS, "--attempts", "2", "-o", tmp_path / "set.logic")
    assert (done.code, len(server.requests)) == (2, 2)
    assert "no usable rule file" in done.err
    assert not (tmp_path / "set.logic").exists()


def test_unusable_arguments_cost_no_call(cli, server, photo):
    assert "exists already" in cli("draft", WORDS, "-o", photo).err
    assert "cannot read `missing.txt`" in cli("draft", "missing.txt").err
    assert "give a specification" in cli("draft").err
    assert server.requests == []


@pytest.mark.parametrize(
    ("unlisted", "told"),
    [("on_desk(ruler, irrel)", "anomalous: it violates `closed(on_desk)`"), ("not broken(ruler)", "unknown")],
)
def test_a_draft_must_pass_its_own_photo(cli, server, photo, unlisted, told):
    wider = SAMPLE.replace("pen, eraser", "pen, eraser, ruler")
    server.script |= {"draft": [SAMPLE, wider], "formalise": f"{SEEN}\n{unlisted}"}
    done = cli("draft", "--photo", photo)
    assert done.out.endswith(wider)
    assert f"attempt 1 of 4: the good photo comes out {told}" in done.err
    assert unlisted in server.of("draft")[1].text
    assert f"drafted with {100 * len(server.requests)} prompt" in done.err


def test_a_draft_that_never_passes_its_photo_is_not_written(cli, server, photo):
    server.script |= {"draft": SAMPLE, "formalise": SEEN.replace("blue", "green")}
    done = cli("draft", "--photo", photo, "--attempts", "2")
    assert (done.code, done.out) == (2, "")
    assert "it violates `one_dark_pen`" in done.err


def test_a_failing_server_is_not_the_drafts_mistake(cli, server, photo):
    server.script |= {"draft": SAMPLE, "describe": failure(400)}
    assert "answered 400" in cli("draft", "--photo", photo).err
    assert len(server.of("draft")) == 1
