"""Replies, to facts."""

import json
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from logicad_perception.vlm.facts import read_facts
from logicad_perception.vlm.reply import MAX_CHARACTERS, Reply, read_completion, unfenced
from logicad_rules import load, loads
from tests.scripted_server import DESCRIPTION, FACTS, completion


def judge(rules, text, description=DESCRIPTION, flaw=None):
    return rules.check(read_facts(rules.file, Reply(text, flaw), description))


@pytest.mark.parametrize(
    "reply",
    [
        FACTS,
        f"```\nFORMULA: {FACTS}\n```",
        f"Sure! Here are the facts:\n\n```prolog\n{FACTS}\n```",
        f"### Facts\n{FACTS}\n---",
        f"**Facts:** {FACTS}",
        f"TEXT: {DESCRIPTION}\nFORMULA: \n{FACTS}",
        f'Description: "{DESCRIPTION}"\nFacts:\n{FACTS}',
        "\n".join(f"- `{line}`" for line in FACTS.splitlines()),
        "\n".join(f"{number}. {line}." for number, line in enumerate(FACTS.splitlines(), 1)),
        FACTS.replace("\n", ", "),
        FACTS.replace("\n", "  \r\n"),
        FACTS.replace("\n", " AND\n"),
        FACTS.replace("left(nectarine, 1)", "left(nectarine,1)\n  OR left(apple,1)  # unsure"),
        FACTS.replace("left(nectarine, 1)", "left(nectarine, 1) # the nectarine is on the left"),
    ],
)
def test_wrapping_is_taken_off(box, reply):
    assert judge(box, reply).verdict == "normal"


@pytest.mark.parametrize(
    "extra",
    [
        "There is also a bug on the left.",
        "Note: mouldy",
        "Mould:",
        "# a bug is there too",
        "# left(bug, 1)",
        "left(apple, 0) # but a worm",
        "left(apple, 0) # unsure",
        "left(apple, 0) # left(apple, 1)",
        "TEXT: there is a bug",
        "```mould",
        "🐛",
        "...",
        "and so on",
        "left(bug, 1",
    ],
)
@pytest.mark.parametrize("layout", ["{facts}\n{extra}", "{extra}\n{facts}", "```\n{facts}\n```\n{extra}"])
def test_prose_that_might_report_a_defect_never_passes(box, extra, layout):
    assert judge(box, layout.format(facts=FACTS, extra=extra)).verdict == "unknown"


@pytest.mark.parametrize(
    ("fruit", "verdict"),
    [
        ("left(nectarine, 1)\nleft(nectarine, 1)", "unknown"),
        ("left(nectarine, 1) AND Left(nectarines,1)", "unknown"),
        ("left(nectarine, 1) or left(apple, 1)\n" * 2, "unknown"),
        ("left(nectarine, 1)" + "\nleft(apple, 0)\nright(nut, irrel)" * 2, "normal"),
    ],
)
def test_a_count_that_is_stated_twice_may_mean_two_things(box, fruit, verdict):
    assert judge(box, FACTS.replace("left(nectarine, 1)", fruit)).verdict == verdict


def test_one_sentence_of_the_description_is_no_echo(box):
    description = f"A bug sits on the rim. {DESCRIPTION}"
    assert judge(box, f"A bug sits on the rim.\n{FACTS}", description).verdict == "unknown"


def test_a_fact_is_never_taken_for_wrapping():
    rules = loads("predicate text default false\npredicate seen\nrule blank: seen and not text")
    assert judge(rules, "seen\ntext").verdict == "anomalous"
    assert judge(rules, "text\nseen", description="Text, seen.").verdict == "anomalous"


def test_a_cut_off_reply_loses_its_last_line_but_may_still_prove_a_defect(box):
    assert judge(box, FACTS + "\nleft(apple, 1)", flaw="cut off").verdict == "unknown"
    assert judge(box, "left(tangerine, 3)\nleft(nec", flaw="cut off").verdict == "anomalous"


def records(data, name):
    return {each["id"]: each for each in map(json.loads, (data / "recorded" / name).read_text().splitlines())}


@pytest.mark.slow
def test_recorded_breakfast_replies_read_as_the_facts_that_were_cut_from_them(box, data):
    facts, descriptions = (records(data, f"breakfast_box.{kind}.jsonl") for kind in ("facts", "descriptions"))
    replies = records(data, "breakfast_box.replies.jsonl")
    assert len(replies) == 187
    for name, each in replies.items():
        result = judge(box, each["reply"], descriptions[name]["description"])
        assert result.facts == box.check(facts[name]["facts"]).facts, name


def test_recorded_replies_with_other_predicates_are_reported_as_unreadable(data):
    rules = load("juice_bottle")
    results = [judge(rules, each["reply"]) for each in records(data, "juice_bottle.replies.jsonl").values()]
    assert Counter((each.verdict, bool(each.unreadable)) for each in results) == {("unknown", True): 57}


SCRAPS = [
    *FACTS.splitlines(),
    *"()#;,.:`*-\n\r\t \0\ufeff\u2028",
    *["```", " or ", " AND ", "not ", "nothing", "...", "FORMULA:", "TEXT:", "1. ", "left", "in 1 .. 2"],
]
NOISE = st.lists(st.sampled_from(SCRAPS) | st.text(max_size=4), max_size=25).map("".join)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.just("stop"),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["choices", "message", "content", "finish_reason", "usage"]), inner)
    ),
    max_leaves=8,
)
REPEATABLE = settings(
    max_examples=300, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)


@pytest.mark.slow
@REPEATABLE
@given(NOISE, NOISE)
def test_any_reply_gets_a_verdict_that_its_facts_give_again(box, reply, description):
    result = judge(box, reply, description)
    assert box.check(result.facts).verdict == result.verdict


@pytest.mark.slow
@REPEATABLE
@given(NOISE, NOISE, st.sampled_from(["left(bug, 1)", "a bug is there"]))
def test_no_noise_hides_a_defect(box, before, after, defect):
    result = judge(box, f"{FACTS}\n{before}\n{defect}\n{after}")
    # After a `not` it is a denial.
    assert result.verdict != "normal" or "not" in before.lower()


@pytest.mark.slow
@REPEATABLE
@given(JSON, JSON, JSON)
def test_any_json_is_a_reply_or_is_turned_down(body, content, finish):
    for each in (body, completion(content, finish)[1]):
        reply = read_completion(each, 100)
        assert reply is None or reply.flaw or reply.text


@pytest.mark.parametrize(
    "unit", ["(", "a", "a ", "a\n", "or\n", "not ", "#", " ", "the ", "```\n", "1. ", "),"]
)
@pytest.mark.slow
def test_the_longest_replies_end(box, unit):
    text = unit * (MAX_CHARACTERS // len(unit) - 1) + "?"
    assert len(unfenced(text)) <= len(text)
    assert judge(box, text, text).verdict == "unknown"


DRAFT = "Let me see.\nleft(tangerine, 3)\nNo, two.\n"


def read(content):
    return read_completion(completion(content)[1], 100)


@pytest.mark.parametrize(
    "content",
    [
        f"<think>{DRAFT}</think>\n{FACTS}",
        f"{DRAFT}</think>\n\n{FACTS}",
        f"[THINK]{DRAFT}[/THINK]{FACTS}",
        f"<thinking>{DRAFT}</thinking>```\n{FACTS}\n```",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{FACTS}<|return|>",
        [
            {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]},
            {"type": "text", "text": FACTS},
        ],
        [
            {"type": "reasoning", "text": DRAFT},
            *({"type": "text", "text": line} for line in FACTS.split("\n")),
        ],
        FACTS.replace("_", "\\_"),
        f"<think>{DRAFT}</think><answer>{FACTS}</answer>",
        f"The final answer is:\n<|begin_of_box|>{FACTS}<|end_of_box|>",
        f"Answer: {FACTS}<|im_end|>",
    ],
)
def test_thoughts_and_tags_are_not_the_answer(box, content):
    reply = read(content)
    assert judge(box, reply.text, flaw=reply.flaw).verdict == "normal"


@pytest.mark.parametrize(
    "content",
    [
        f"<think>{FACTS}",
        f"{FACTS}</think>",
        f"There is a bug.\n<answer>{FACTS}</answer>",
        f'A bug sits on a note that reads "</think>"\n{FACTS}',
        [{"type": "thinking", "thinking": FACTS}],
        [{"type": "text", "text": FACTS}, {"type": "refusal", "refusal": "No."}],
    ],
)
def test_no_tag_hides_a_defect_or_a_missing_answer(box, content):
    reply = read(content)
    assert judge(box, reply.text, flaw=reply.flaw).verdict == "unknown"


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("I can't see any scratches.", False),
        ("I cannot find a crack in the rim.", False),
        ("I’m unable to detect any defects.", False),
        ("Sorry, but I can't see anything wrong with it.", False),
        ("I can't see any image.", True),
        ("I can't see an attached photo.", True),
        ("I can't see anything.", True),
        ("I cannot see the photo.", True),
        ("I'm unable to view images.", True),
        ("I can't help with that.", True),
    ],
)
def test_finding_nothing_is_no_refusal(text, refused):
    assert read(text) == (Reply("", "the model refused to answer") if refused else Reply(text))


@pytest.mark.parametrize("writing", ["AB-12", "no. #7; (a), b", "A**B", "`A`", "A  B", 'é "x" or y'])
def test_writing_is_read_exactly(writing):
    written = json.dumps(writing, ensure_ascii=False)
    rules = loads('predicate serial(text) functional\nrule any: serial != ""')
    assert judge(rules, f"- `serial({written})`").facts == (f"serial({written})",)
