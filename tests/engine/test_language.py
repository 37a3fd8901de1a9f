import hashlib
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logicad_rules import LoadError, LogicadError, load, loads
from logicad_rules.engine.loading import bundled

WORDS = """\
sort item: apple, nut
sort colour: red, blue
predicate left(item, number) functional default 0
predicate has(item) default false
predicate tint(item, colour) functional
predicate weight(real) functional
"""


def problems(text):
    with pytest.raises(LoadError) as raised:
        loads(text)
    return raised.value.diagnostics


def test_a_diagnostic_shows_its_place():
    (problem,) = problems("sort item: tangerine\npredicate left(item)\nrule r:\n    left(tangarine)")
    assert str(problem) == (
        "error: unknown item `tangarine`\n"
        "  rules.logic:4:10\n"
        "  4 |     left(tangarine)\n"
        "    |          ^^^^^^^^^\n"
        "  help: did you mean `tangerine`?"
    )


@pytest.mark.parametrize(
    ("text", "underlined", "message", "hint"),
    [
        ("rule r: lft(nut, 1)", "lft", "unknown predicate", "did you mean `left`?"),
        ("rule r: has(red)", "red", "not of the sort `item`", "`apple`, `nut`"),
        ("rule r: has(nut, 1)", "has(nut, 1)", "takes 1 argument, not 2", "`has(item)`"),
        ("rule r: left(nut)", "left(nut)", "takes 2 arguments, not 1", "compare `left(nut)`"),
        ("rule r: left(nut, 1.5)", "1.5", "not of the sort `number`", "0, 1, 2"),
        ("rule r: left(nut) = irrel", "irrel", "not allowed here", "only for a count"),
        ("rule r: weight(irrel)", "irrel", "not allowed here", "only for a count"),
        ("rule r: tint(nut) = apple", "apple", "not of the sort `colour`", "`red`, `blue`"),
        ("rule r: tint(nut) > 1", "tint(nut)", "expected a number", "no order"),
        ("rule r: has(nut) = 1", "has(nut)", "not functional", "true or false"),
        ("rule r: left(nut) + 1", "left(nut) + 1", "expected a formula", "compare it"),
        ("rule r: forall c in colour: has(c)", "c", "not of the sort `item`", "`apple`"),
        ("rule r: forall c in colour: c != nut", "c != nut", "different sorts", "one sort"),
        ("rule r: forall n in number: left(nut, n)", "number", "has no end", "declared sort"),
        ("rule r: 1 < weight < 3", "1 < weight < 3", "do not chain", "low .. high"),
        ("rule r: has(nut) <-> true <-> true", "has(nut) <-> true <-> true", "does not chain", "brackets"),
        ("rule r: weight in 3 .. 1", "weight in 3 .. 1", "range is empty", "lower end first"),
        ("rule r: weight in 1,5 .. 2", ",", "unexpected `,`", "with a point"),
        ("rule r: weight(1,5)", "weight(1,5)", "takes 1 argument", "with a point"),
        ("rule r: has(nut) order(b)", "order", "unexpected `order`", "expected an operator"),
        ("rule r: has(nut) & has(apple)", "&", "unexpected `&`", "write `and`"),
        ("rule r: has(nut) => has(apple)", ">", "unexpected `>`", "write `->`"),
        ("rule r: has(nut) and", "and", "stops short", "expected a name"),
        ('rule r "open: has(nut)', '"', "no closing quote", "same line"),
        ("rul r: has(nut)", "rul", "unexpected `rul`", "did you mean `rule`?"),
        ("example e passes: nothing\nrul r: has(nut)", "rul r: has(nut)", "not a fact", "`rule`"),
        ("example e violates none: nothing", "none", "unknown rule", "name a rule"),
        ("rule r: has(nut)\nrule R: has(apple)", "R", "already declared", "rules.logic:7:6"),
        ("sort s: nuts", "nuts", "the same word", "plural"),
        ("sort s: a, A", "A", "already declared", "rename"),
        ("synonym nut: apple", "apple", "is a constant", "distinct"),
        ("synonym nut: food\nsynonym apple: food\nrule r: has(food)", "food", "may mean", "name the one"),
        ("predicate p(item) closed {nut}", "closed {nut}", "needs a `default`", "`default false`"),
        ("predicate p(item) default true", "true", "only be `false`", "`default false`"),
        ("predicate p(number, item)", "number", "only be the value", "`functional`"),
        ("predicate p(itm)\nrule r: p(nut)", "itm", "unknown sort", "did you mean `item`?"),
        ("rule r: count(nut) = 1", "count", "unknown predicate", "need a `part`"),
        ("part sand bulk\nrule r: count(sand) = 1", "count(sand)", "bulk part", "`area`"),
        ("part pin\nrule r: kind(pin) = red", "kind(pin)", "has no kinds", "`part pin: SORT`"),
        ('part pin: colour\nreference "a.png": pin at 1, 1, 5, 5', "pin", "needs its kind", "`red`"),
        ('part pin\nreference "a.png": pin at 9, 9, 5, 5', "at 9, 9, 5, 5", "box is empty", "not a width"),
        ("part pin\npart long = pin where lenght in 1 .. 2", "lenght", "unknown measure", "`length`"),
        ("part a\npart b = a in z\nzone z at 0, 0, 1, 1 follows b", "b", "found through this zone", "follow"),
        ("rule a: has(nut)\nrule b: has(apple)\nrule c: not has(nut)", "c", "`a`, `c` contradict", "7:6"),
        ("rule r: left(nut) < 0", "r", "can never hold", "no product could pass"),
        ("zone z grid 200 by 200 at 0, 0, 9, 9", "z", "over 10,000 cells", "fewer"),
        ("rule r: ∀x has(x)", "has", "unexpected `has`", "what the variable ranges over"),
        ("rule r: 1 < 5 mm", "mm", "unexpected `mm`", "has no unit"),
        ("rule r: " + "(" * 5000 + "true" + ")" * 5000, "(", "nested more than 100", "split"),
        ("rule r: " + "has(nut) <-> (" * 40 + "true" + ")" * 40, "r", "over the limit", "fewer"),
    ],
)
def test_each_mistake_has_a_place_and_a_hint(text, underlined, message, hint):
    (problem,) = problems(WORDS + text)
    assert problem.span.text == underlined
    assert message in problem.message
    assert hint in problem.help


def test_one_run_reports_all_mistakes_and_none_that_follow_from_another():
    found = problems(
        WORDS + "sort tool: saw drill\nrule a has(nut)\nrule b: has(aple) and lft(nut, 1)\n"
        "predicate owns(tool)\nrule c: owns(saw)\nrule d: has(nut) or"
    )
    assert [(each.span.line, each.span.text) for each in found] == [
        (7, "drill"),
        (8, "has"),
        (9, "aple"),
        (9, "lft"),
        (12, "or"),
    ]


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("1 + 2 * 3 = 7 and 8 - 2 - 1 = 5 and 8 / 2 / 2 = 2 and -2 * -3 = 6 and 3/2 = 1.5", True),
        ("3 in 1..5 and abs(1 - 4) = 3 and 1e2 = 100 and .5 = 1/2", True),
        ("true or true and false", True),
        ("not false and false", False),
        ("not 1 = 2", True),
        ("false -> false -> false", True),
        ("true or true -> false", False),
        ("false -> true <-> false", False),
        ("exists x in item: false or has(x)", True),
        ("not forall x in item: has(x) or true", False),
        ("exactly 1 x in item: has(x)", True),
        ("at_least 2 x in item: has(x)", False),
        ("at_most 0 x in {apple}: has(x)", True),
        ("sum(x in item: left(x) + 1) = 5", True),
        ("forall x in item: forall y in item: x != y -> tint(x) != tint(y)", True),
        ("forall c in colour: exists x in item: tint(x, c)", True),
        ("left(apple, left(nut) + 3)", True),
        ("∀x ∈ item: ¬has(x) ∨ left(x) == 0 && weight ≥ 1 → weight ≠ 0", True),
        ("HAS(Nuts) AND Weight() = 2.5", True),
    ],
)
def test_formulas(formula, holds):
    rules = loads(f"{WORDS}predicate asked\nrule r: asked -> ({formula})")
    result = rules.check("asked; has(nut); left(apple, 3); tint(apple, red); tint(nut, blue); weight(2.5)")
    assert result.verdict == ("normal" if holds else "anomalous")


def test_a_value_as_an_argument():
    rules = loads(WORDS + "predicate cans(colour, number) functional default 0\nrule r: cans(tint(nut)) = 1")
    assert rules.check("tint(nut, red); cans(red, 1)").verdict == "normal"
    assert rules.check("tint(nut, blue); cans(red, 1)").verdict == "anomalous"


@pytest.mark.parametrize("end", ["\r", "\x0b", "\x0c", "\x85", "\u2028", "\u2029"])
def test_no_line_end_lets_a_comment_swallow_a_rule(end):
    rules = loads(f"predicate p\npredicate q\nrule a: p # first{end}rule b: q")
    assert rules.check("p; not q").verdict == "anomalous"


def test_keywords_serve_as_names():
    rules = loads("sort part: zone, all, product\npredicate order(part)\nRULE r: FORALL p IN part: order(p)")
    assert rules.check("order(zone); order(all); order(product)").verdict == "normal"


def test_texts_on_one_line_stay_apart():
    file = loads(r"""
        part screw
        reference "good\a.jpg" from "marks.json"  # the "first" one
        rule long "A 2\" screw": count(screw) = 1  # or "bolt"
    """).file
    assert [(each.photo, each.marks_file) for each in file.references] == [("good/a.jpg", "marks.json")]
    assert file.rules[0].text == 'A 2" screw'


def test_large_counts_that_contradict_each_other_are_refused():
    with pytest.raises(LoadError, match="contradict each other"):
        loads("""
            part pin zone cell grid 12 by 12 at 0, 0, 600, 600
            rule many: at_least 140 c in cell: count_in(pin, c) = 1
            rule few: at_most 100 c in cell: count_in(pin, c) = 1
        """)


def test_closed_with_two_arguments():
    rules = loads(WORDS + "predicate painted(item, colour) default false closed {red}")
    verdicts = [rules.check(f"painted({each})").verdict for each in ("nut, red", "nut, blue", "bug, red")]
    assert verdicts == ["normal", "anomalous", "anomalous"]


def test_parts_zones_and_references():
    file = loads("""
        sort colour: red, blue
        part tray  part pin: colour  part sand bulk
        part long = pin in cell_2_3 where length in 3 .. 4.5 and kind = red
        zone cell grid 2 by 3 at 0, 10, 300, 210 follows tray
        scale 400 px = 50 mm
        ignore at 0, 0, 5, 5
        reference "good\\a.png": tray at 0, 0, 9, 9  pin blue at 1, 1, 2, 2
    """).file
    assert (file.zones["cell_2_3"].box, file.zones["cell_2_3"].follows) == ((200, 110, 300, 210), "tray")
    selection = file.parts["long"].selection
    assert (selection.of, selection.zone, selection.kind) == ("pin", "cell_2_3", "red")
    assert selection.limits == (("length", 3, 4.5),)
    (reference,) = file.references
    assert reference.photo == "good/a.png"
    assert [(mark.part, mark.kind) for mark in reference.marks] == [("tray", None), ("pin", "blue")]
    assert (file.millimetres_per_pixel, file.ignore) == (0.125, ((0, 0, 5, 5),))


ACCENTS = 'sort obst: äpfel, crème\npredicate has(obst)\nrule r "Süß":\n    has(äpfel) and has(crème)\n'


@pytest.mark.parametrize(
    "saved",
    [
        ACCENTS.encode("utf-8-sig"),
        ACCENTS.replace("\n", "\r\n").encode(),
        ACCENTS.replace("\n", "\r").encode(),
        ACCENTS.replace(" ", "\t").rstrip().encode(),
        ACCENTS.replace(" ", "\u00a0").encode(),
        ACCENTS.replace('"Süß"', "“Süß”").encode(),
        unicodedata.normalize("NFD", ACCENTS).encode(),
    ],
)
def test_files_as_editors_save_them(tmp_path, saved):
    (path := tmp_path / "rules.logic").write_bytes(saved)
    rules = load(path)
    result = rules.check(unicodedata.normalize("NFD", "\ufeffhas(ÄPFEL)\r\nhas(crème)"))
    assert (result.verdict, result.facts) == ("normal", ("has(äpfel)", "has(crème)"))
    assert (rules.file.rules[0].text, rules.sha256) == ("Süß", hashlib.sha256(saved).hexdigest())


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"", "is empty"),
        (b"# only a comment\n", "is empty"),
        (ACCENTS.encode("utf-16"), "not UTF-8"),
        (ACCENTS.encode("cp1252"), "not UTF-8"),
        (b" " * 2_000_001, "larger than the limit"),
    ],
    ids=["empty", "comment", "utf-16", "cp1252", "huge"],
)
def test_unusable_files(tmp_path, saved, cause):
    (path := tmp_path / "rules.logic").write_bytes(saved)
    with pytest.raises(LogicadError, match=cause):
        load(path)


def test_includes_are_read_once_and_count_in_the_hash(tmp_path):
    (tmp_path / "shared").mkdir()
    (words := tmp_path / "shared/words.logic").write_text("product words\n" + WORDS)
    (tmp_path / "shared/base.logic").write_text('include "words.logic"\nrule base: has(nut)')
    (main := tmp_path / "kit.logic").write_text('include "shared\\base.logic"\ninclude "shared/words.logic"')
    rules = load(main)
    assert (rules.file.product, rules.check("nothing").violations[0].rules) == ("kit", ("base",))
    words.write_text(WORDS)
    assert load(main).sha256 != rules.sha256


def test_an_include_cycle_or_a_missing_include(tmp_path):
    (tmp_path / "a.logic").write_text('include "b.logic"\ninclude "c.logic"\nrule r: from_c')
    (tmp_path / "b.logic").write_text('include "a.logic"')
    with pytest.raises(LoadError) as raised:
        load(tmp_path / "a.logic")
    missing, cycle = raised.value.diagnostics
    assert "No such file" in missing.message and "including itself" in cycle.message


def test_a_path_is_never_replaced_by_a_bundled_rule_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load("breakfast_box").file.path == bundled()["breakfast_box"]
    with pytest.raises(LogicadError, match="no file"):
        load("./breakfast_box.logic")
    (tmp_path / "breakfast_box.logic").write_text("product mine\npredicate p\nrule r: p")
    assert load("breakfast_box.logic").file.product == "mine"


def test_the_owners_examples_load(data):
    examples = sorted((data.parent / "examples").glob("*.logic"))
    if not examples:
        pytest.skip("no examples beside the data")
    assert [load(path).file.product for path in examples] == [path.stem for path in examples]


SAMPLES = [path.read_text(encoding="utf-8") for path in bundled().values()]
PIECES = st.sampled_from(
    [
        *'(){},:;"#=<>-+*/.\n\t0_',
        "..",
        " in ",
        " not ",
        " or ",
        "irrel",
        " rule ",
        " part ",
        " at ",
        "1e99",
        "é",
    ]
)


@st.composite
def damaged(draw, texts):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(PIECES | st.text(max_size=3)) + text[start + draw(st.integers(0, 12)) :]
    return text


@pytest.mark.slow
@settings(max_examples=300, deadline=None, derandomize=True)
@given(damaged(SAMPLES))
def test_a_damaged_rule_file_loads_or_gets_a_message(text):
    try:
        assert loads(text).sha256
    except LogicadError as error:
        assert str(error)


FUZZED = loads(WORDS + "rule r: has(nut) and left(apple) * weight < 7 and tint(nut) = red")


@pytest.mark.slow
@settings(max_examples=1000, deadline=None, derandomize=True)
@given(damaged(["has(nut); left(apple, 1) or not left(nut) in 1 .. 2\nweight(-2.5e1) and (tint(nut, red))"]))
def test_damaged_facts_get_a_verdict_that_their_printed_form_gets_too(text):
    result = FUZZED.check(text)
    assert FUZZED.check(result.facts).verdict == result.verdict
    assert not (result.unreadable and result.verdict == "normal")


def test_good_photos_and_their_hashes(tmp_path):
    text = """
        part pin
        example none violates r: count(pin, 0)
        good: "a.jpg" sha256 "1A2B3C4D"
            "more\\b.jpg"
        reference "r.jpg" sha256 "0123456789ab": pin at 1, 2, 3, 4
        good "folder"
        rule r: count(pin) = 1
    """
    file = loads(text, tmp_path / "r.logic").file
    assert [(each.photo, each.sha256) for each in file.good] == [
        ("a.jpg", "1a2b3c4d"),
        ("more/b.jpg", None),
        ("folder", None),
    ]
    assert file.good[0].path() == tmp_path / "a.jpg"
    assert file.references[0].sha256 == "0123456789ab"
    assert "8 to 64 hex digits" in problems('good "a.jpg" sha256 "1a2b"')[0].help


def test_new_words_stay_free_as_names():
    rules = loads("""
        sort s: good, sha256, text, external, matches
        part good
        part sha256
        reference "r.jpg": good at 1, 2, 3, 4 sha256 at 1, 2, 3, 4
        predicate good "a name"
        predicate hues(s)
        example good passes:
            good
            hue(good); count(foreign, 0)
        rule good: good and hue(good)
    """)
    assert rules.check(rules.file.examples[0].facts).verdict == "normal"
    assert "hue" not in rules.file.vocabulary.measures


@pytest.mark.parametrize("name", ["breakfast_box.logic", "measured/pushpins.logic", "mine/pushpins.LOGIC"])
def test_a_missing_file_is_never_a_bundled_set(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(LogicadError, match=r"there is no file .* only a bare name"):
        load(name)


def test_bits():
    assert loads("predicate bits\nexample e passes: bits\nbits 12\nrule r: bits").file.bits == 12
    assert loads("part bits").file.bits is None
    assert "8 to 16" in problems("bits 32")[0].message
    assert "a second `bits`" in problems("bits 10\nbits 12")[0].message


def test_included_files_come_from_the_given_reader(tmp_path):
    def read(path):
        if path.name != "words.logic":
            raise LogicadError(f"`{path.name}` is elsewhere")
        return b"predicate p"

    assert loads(b'include "words.logic"\r\nrule r: p', read=read).check("p").verdict == "normal"
    with pytest.raises(LoadError, match=r"`other\.logic` is elsewhere"):
        loads('include "other.logic"', read=read)


def test_good_photos_alone_bring_the_measures():
    rules = loads('good "folder"\nzone z at 0, 0, 5, 5\nrule r: brightness(z) > 3')
    assert list(map(str, rules.measures)) == ["brightness(z)"]
    assert rules.check("brightness(z, 4)").verdict == "normal"


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_file_is_found_however_its_accents_are_encoded(tmp_path, form):
    photo = tmp_path / unicodedata.normalize(form, "pièce.jpg")
    photo.touch()
    photo.with_suffix(".logic").write_text("part pin")
    file = loads(
        'include "pièce.logic" good "pièce.jpg" example e passes: photo "pièce.jpg"', tmp_path / "r"
    ).file
    assert file.good[0].path().samefile(photo) and file.examples[0].path().samefile(photo)
