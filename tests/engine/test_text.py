import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logicad_rules import LoadError, loads
from logicad_rules.language.strings import decode, encode, quoted

WORDS = """\
sort side: front, back
predicate lot(text) functional external
predicate printed(side, text) functional
predicate up(side) functional
"""
LOT = 'lot matches "L[0-9]{4}"'


def check(formula, facts):
    return loads(f"{WORDS}rule r: {formula}").check(facts)


@pytest.mark.parametrize(
    ("formula", "facts", "verdict"),
    [
        ('lot = "L1"', 'lot("L1")', "normal"),
        ('lot("L1")', "lot(“L1”)", "normal"),
        ('lot = "L1"', 'lot("l1")', "anomalous"),
        ('lot = "nut"', 'lot("nuts")', "anomalous"),
        ('lot = "L1"', 'lot("L1 ")', "anomalous"),
        ('lot = "L1"', 'lot("L1") or lot("L2")', "unknown"),
        ('lot = "L1"', "lot(L1)", "unknown"),
        ('lot = "L1"', "nothing", "unknown"),
        ('lot != ""', 'not lot("")', "normal"),
        ('lot = "a; b, (c) # d"', 'lot("a; b, (c) # d"); up(front) # "a comment"', "normal"),
        (r'lot = "say \"hi\"\\"', r'lot("say \"hi\"\u005c")', "normal"),
        ('lot = "é"', unicodedata.normalize("NFD", 'lot("é")'), "normal"),
        ("printed(front) = lot", 'lot("A"); printed(front, "A")', "normal"),
        ("printed(front) = lot", 'lot("A"); printed(front, "B")', "anomalous"),
        ("printed(front) = lot", 'printed(front, "B")', "unknown"),
        ("printed(front) != printed(back)", 'printed(front, "B")', "unknown"),
        (LOT, 'lot("L2027")', "normal"),
        (LOT, 'lot("L20277")', "anomalous"),
        (LOT, r'lot("L2027\n")', "anomalous"),
        (LOT, 'lot("L2027") or lot("L2O27")', "unknown"),
        (LOT, 'lot("L2027") or lot("L2028")', "normal"),
        (LOT, "nothing", "unknown"),
        (f"not {LOT}", "nothing", "unknown"),
        (LOT, LOT, "normal"),
        (LOT, f'{LOT}; lot("X")', "unknown"),
        (LOT, 'lot matches ".*"', "unknown"),
        (r'lot matches "\d+;#\""', r'lot("12;#\"")', "normal"),
        ('printed(up) matches "é."', 'up(back); printed(back, "é漢"); printed(front, "")', "normal"),
        ('lot matches "(a+)+b"', f'lot("{"a" * 700}")', "anomalous"),
        ('lot matches ".*"', f'lot("{"a" * 701}")', "unknown"),
    ],
)
def test_verdicts(formula, facts, verdict):
    result = check(formula, facts)
    assert result.verdict == verdict
    assert check(formula, result.facts).verdict == verdict


def test_results_speak_of_the_text():
    (violation,) = check(LOT, 'lot("X1"); up(front)').violations
    assert (violation.facts, list(map(str, violation.entries))) == (('lot("X1")',), ["lot"])
    assert check(LOT, "up(front)").observe == ("lot",)


ANY = loads(f"{WORDS}rule r: lot = printed(front)")


@given(st.text(st.characters() | st.sampled_from('"\\;#,()“”\n')))
def test_any_string_stays_one_value(text):
    result = ANY.check(
        f"lot({quoted(text)}); printed(front, {quoted(text)}) or printed(front, {quoted(text)})"
    )
    assert result.verdict == "normal"
    assert result.facts[0] == f"lot({quoted(unicodedata.normalize('NFC', text))})"


def test_every_number_is_a_string():
    assert [decode(number) for number in range(3)] == ["", "a", "b"]
    assert encode(decode(10**40)) == 10**40


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rule r: lot = L1", "a text stands in quotes"),
        ('rule r: lott matches "a"', "did you mean `lot`"),
        ("rule r: lot = 1", "expected a text"),
        ('rule r: lot < "b"', "texts have no order"),
        ('rule r: up = "front"', "not of the sort `side`"),
        ('rule r: up matches "f.*"', "expected a text"),
        ('rule r: "a" matches "a"', "the pattern goes last"),
        ("rule r: lot matches L1", "put the pattern in double quotes"),
        ('rule r: lot matches "(a"', "cannot read this pattern: missing )"),
        (r'rule r: lot matches "(a)\1"', "no look-around or back-references"),
        ('rule r: lot = "L1', "no closing quote"),
        ("predicate p(text)", "can only be the value"),
        ("predicate p(number) functional external default 0", "an `external` predicate has no default"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(LoadError) as raised:
        loads(WORDS + text)
    assert message in str(raised.value)


def test_no_model_is_asked_about_an_external_predicate():
    assert list(ANY.file.vocabulary.asked) == ["printed", "up"]


def test_a_sort_called_text_is_the_files_own():
    own = loads("sort text: plain, bold\npredicate style(text) functional\nrule r: style = bold")
    assert own.check("style(Bold)").verdict == "normal"


@pytest.mark.parametrize("word", ["A-", "A -", "-A", "A+", "A--", '"A\'"', "'A", "size xs", "below -5", "-"])
def test_a_sign_or_a_letter_makes_another_word(word):
    rules = loads("sort grade: a, size_x, below_5, b\npredicate g(grade) functional\nrule r: g != b")
    assert rules.check(f"g({word})").verdict == "unknown"


@pytest.mark.parametrize("word", ["A", "_a_", "'A'", "size-x", "Size - X", "below  5"])
def test_separators_and_quotes_do_not(word):
    rules = loads("sort grade: a, size_x, below_5, b\npredicate g(grade) functional\nrule r: g != b")
    assert rules.check(f"g({word})").verdict == "normal"
