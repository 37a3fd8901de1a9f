"""The public way from a photo to a result, with sources of facts that need no model."""

import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageStat

import logicad_rules
from logicad_perception.observation import Observation
from logicad_perception.parts.cache import model_key
from logicad_perception.parts.references import References
from logicad_rules import Inspector, LogicadError, loads
from logicad_rules.inspection.inputs import Input
from tests.service import board

__all__ = ["board"]

LAMP = """product lamp
sort colour: red, green
sort flaw: crack
predicate shines(colour)
predicate has(flaw, number) functional default 0
predicate ordered(colour) external
rule as_ordered: forall c in colour: shines(c) <-> ordered(c)
rule whole: has(crack) = 0
"""
GREEN_ORDER = "ordered(green); not ordered(red)"
GREEN = np.full((30, 40, 3), (10, 200, 10), np.uint8)


class Lamp:
    """A whole source of facts."""

    predicates = ("shines",)

    def observe(self, photo, context):
        red, green, _ = ImageStat.Stat(photo).mean
        facts = (
            f"{'not ' * (level < 128)}shines({name})" for name, level in (("red", red), ("green", green))
        )
        return Observation("\n".join(facts), {"green": green})


class Says:
    def __init__(self, facts, predicates=("has",), fingerprint=""):
        self.facts, self.predicates, self.fingerprint = facts, predicates, fingerprint

    def observe(self, photo, context):
        self.context = context
        return Observation(self.facts)


def lamp(flaws="nothing", **options):
    return Inspector(loads(LAMP), sources=[Lamp(), Says(flaws)], **options)


def png(array):
    file = io.BytesIO()
    Image.fromarray(array).save(file, "PNG")
    return file.getvalue()


def test_every_form_of_a_photo_gives_the_same_result(tmp_path):
    (path := tmp_path / "lamp.png").write_bytes(png(GREEN))
    for photo in (path, str(path), png(GREEN), Image.fromarray(GREEN), GREEN, GREEN[:, ::-1]):
        result = lamp().check(photo, facts=GREEN_ORDER)
        assert (result.verdict, result.details["green"]) == ("normal", 200)
    assert lamp().check(path, facts=GREEN_ORDER).input == str(path)


def test_a_reject_has_its_violations_json_and_overlay():
    result = lamp().check(GREEN[..., 1], facts=GREEN_ORDER.split(";"), id=1017)
    assert isinstance(result, logicad_rules.Inspection)
    assert [each.rules for each in result.violations] == [("as_ordered",)]
    record = json.loads(result.to_json())
    assert (record["input"], record["verdict"], record["green"]) == ("1017", "anomalous", 200)
    assert result.overlay().mode == "RGB"
    assert lamp().check(facts=result.facts).violations == result.violations


def test_a_later_source_sees_what_is_known_so_far():
    inspector = Inspector(loads(LAMP), sources=[Lamp(), later := Says("has(crack, 1)")])
    assert inspector.check(GREEN, facts=GREEN_ORDER).verdict == "anomalous"
    assert "shines(green)" in later.context.facts and GREEN_ORDER in later.context.facts


def test_an_external_fact_that_is_not_supplied_is_open():
    assert lamp().check(GREEN).verdict == "unknown"
    assert lamp().check(GREEN, facts=f"{GREEN_ORDER}; ordered(").verdict == "unknown"


@pytest.mark.parametrize("facts", ["has(crack, 0)", "ordered(red) or shines(red)", "nothing"])
def test_facts_beside_a_photo_never_speak_for_it(facts):
    with pytest.raises(LogicadError, match="may state only what is external"):
        lamp().check(GREEN, facts=facts)


def test_external_facts_do_not_pass_a_product_whose_photo_is_missing():
    rules = loads(LAMP.replace("shines(c) <-> ordered(c)", "ordered(c) -> c = green"))
    inspector = Inspector(rules, sources=[Says("nothing")])
    seen = inspector.check(GREEN, facts=GREEN_ORDER)
    assert seen.verdict == inspector.check(facts=seen.facts).verdict == "normal"
    assert inspector.check(facts=GREEN_ORDER).verdict == "unknown"
    with pytest.raises(LogicadError, match="there is no photo"):
        inspector.check(None, facts=seen.facts)


def test_a_source_that_says_nothing_at_all_proves_no_default():
    result = lamp("").check(GREEN, facts=GREEN_ORDER)
    assert (result.verdict, result.reason) == ("unknown", "the source `Says` stated no facts")


def test_a_source_speaks_only_of_its_own_predicates():
    with pytest.raises(LogicadError, match="`Says` stated `ordered`"):
        lamp("ordered(green)").check(GREEN)
    with pytest.raises(LogicadError, match="`shine_s2`, which is not declared"):
        Inspector(loads(LAMP), sources=[Says("", ["shine_s2"])])
    with pytest.raises(LogicadError, match="two of the `sources=` supply `shines`"):
        Inspector(loads(LAMP), sources=[Lamp(), Lamp()])


def test_the_hash_follows_all_that_judges_and_nothing_else():
    def sha256(text=LAMP, fingerprint="", **options):
        inspector = Inspector(
            loads(text), sources=[Lamp(), Says("nothing", fingerprint=fingerprint)], **options
        )
        assert inspector.check(GREEN, repair=True).setup_sha256 == inspector.setup_sha256
        return inspector.setup_sha256

    assert sha256() == sha256(timeout=20)
    assert len({sha256(), sha256(f"{LAMP}\n"), sha256(fingerprint="v2"), sha256(timeout=5)}) == 4


def test_an_error_names_the_option_as_its_reader_would_write_it():
    class Broken(Lamp):
        def observe(self, photo, context):
            raise LogicadError("give `good_photo=`")

    inspector = Inspector(loads(LAMP), sources=[Broken(), Says("nothing")])
    with pytest.raises(LogicadError, match="`good_photo=`"):
        inspector.check(GREEN)
    result = inspector.inspect(Input("a", photo=GREEN))
    assert (result.verdict, result.reason) == ("error", "give `--good-photo`")


def test_no_vision_library_is_imported_until_a_photo_needs_one():
    code = (
        "import sys, logicad_rules; inspector = logicad_rules.Inspector('measured/screws_block');"
        "print(inspector.check(facts='count(screw, 3)').to_json(), *sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert '"verdict"' in done.stdout, done.stderr
    assert {"torch", "openai", "numpy", "PIL", "cv2"}.isdisjoint(done.stdout.split())


@pytest.mark.slow
def test_the_manuals_example_of_measured_parts(board, monkeypatch):
    page = (Path(__file__).parent.parent / "docs/python.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"^```py\n(.*?)^```", page, re.S | re.M)
    monkeypatch.chdir(board.parent)
    exec(example.replace('"overlay.png"', '".overlay.png"'), {})


def test_another_reference_photo_is_another_setup(tmp_path):
    """The model's key is the built-in detector's fingerprint."""
    text = 'part pin reference "a.png": pin at 10, 10, 50, 20 rule one: count(pin) = 1'
    keys, setups = set(), set()
    for colour in ("black", "red"):
        Image.new("RGB", (100, 100), colour).save(tmp_path / "a.png")
        rules = loads(text, tmp_path / "pins.logic")
        keys.add(model_key(References.read(rules, None), int8=True))
        setups.add(Inspector(rules, detector=lambda photo: []).setup_sha256)
    assert len(keys) == len(setups) == 2


def test_an_external_fact_that_is_missing_is_named_as_such():
    text = "predicate sealed external predicate weight(real) functional external rule r: weight >= 400"
    inspector = Inspector(loads(text))
    photo = Image.new("RGB", (8, 8))
    assert inspector.check(photo, facts="sealed").summary == "weight was not supplied"
    assert inspector.check(photo, facts="weight in 390 .. 410").summary == "weight is in doubt"
