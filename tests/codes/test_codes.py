import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from logicad_perception.measures.frame import Affine, Frame
from logicad_rules import MissingExtra, quoted
from tests.codes.labels import CODES, check, code, photo, print_of
from tests.measures.drawn import Product, box, detections

# The label that lies in the photo's middle is in it.
MIDDLE = "zone middle at 300, 250, 600, 450"


def read(measure, shown, declared=""):
    """The text as its fact has it, or None if it is open."""
    result = check(f'{measure} = "other"', shown, declared)
    facts = [each for each in result.facts if each.startswith(measure[:-1])]
    assert result.verdict == ("anomalous" if facts else "unknown")
    return facts[0].partition(", ")[2][:-1] if facts else None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "turn"), [("EAN13", 37), ("Code128", 200), ("QRCode", 0), ("DataMatrix", 70)]
)
def test_a_turned_and_blurred_code_is_read(kind, turn):
    assert read("code(label)", photo(code(kind), turn=turn, blur=1)) == quoted(CODES[kind])


def test_a_code_is_held_against_the_order():
    text = 'L7 "a"); not x # é\\'
    shown, declared = photo(code("QRCode", text, 2)), "predicate lot(text) functional external"
    verdicts = [
        check("code(label) = lot", shown, declared, facts=f"lot({quoted(e)})").verdict for e in (text, "L7")
    ]
    assert verdicts == ["normal", "anomalous"]


@pytest.mark.slow
def test_only_one_legible_code_on_the_subject_counts():
    ours, other = code("DataMatrix", "ours"), code("DataMatrix", "next")
    pair = photo((ours, (390, 350)), (other, (510, 350)))
    assert read("code(middle)", pair, MIDDLE) is None
    assert read("code(label_1)", pair) == '"ours"'
    assert read("code(middle)", pair, f"{MIDDLE} ignore at 450, 0, 900, 700") == '"ours"'
    assert read("code(label)", photo(ours, blur=6)) is None
    assert read("code(beside)", photo(ours), "zone beside at 470, 100, 800, 600") is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("measure", "text", "turn", "blur", "expected"),
    [
        ("printed", "LOT 2027\nBest before 05/28", 12, 1, '"LOT 2027 Best before 05/28"'),
        ("printed", "LOT 2027", 180, 0, None),
        ("printed", "LOT 2027", 90, 0, None),
        ("printed", "LOT 2027", 0, 7, None),
        ("printed", " ", 0, 0, None),
        ("printed_turned", "LOT 2027\nBest before 05/28", 160, 0, '"LOT 2027 Best before 05/28"'),
        ("printed_turned", "9696 99", 0, 0, None),
    ],
)
def test_print_is_read_or_open(measure, text, turn, blur, expected):
    assert read(f"{measure}(label)", photo(print_of(text), turn=turn, blur=blur)) == expected


@pytest.mark.slow
def test_a_barcode_that_runs_off_the_photo_is_not_read_as_a_shorter_one():
    label = code("ITF", "123456789012")
    assert read("code(label)", photo(label)) == '"123456789012"'
    assert {read("code(label)", photo((label, (x, 350)))) for x in range(790, 850, 12)} == {None}


@pytest.mark.slow
def test_a_part_of_a_line_does_not_pass_for_the_whole():
    label = print_of("AB-202758")
    assert read("printed(start)", photo(label), "zone start at 360, 330, 470, 375") is None
    assert read("printed(label)", photo((label, (850, 350)))) is None
    assert read("printed(label)", photo(ImageOps.mirror(label))) is None


@pytest.mark.slow
def test_it_reads_at_the_photos_resolution_and_as_the_product_lies():
    # The product lies on its side, and its frame has a quarter of the photo's resolution.
    frame = Frame((225, 175), Affine.of(4, 90, (900, 0)), Affine.of(4))
    product = Product('part label rule r: printed(label) = "LOT 2027"')
    found = detections(product.rules.file, frame, label=[box(64, 103, 111, 122)])
    pixels, _ = photo(print_of("LOT 2027"), turn=-90)
    facts = product.parts.facts_of(replace(found, photo=Image.fromarray(pixels))).facts
    assert 'printed(label, "LOT 2027")' in facts


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "zxingcpp", None)
    monkeypatch.delitem(sys.modules, "logicad_perception.codes.barcodes", raising=False)
    with pytest.raises(MissingExtra, match=r"logicad-rules\[codes\]"):
        check('code(label) = "a"', photo(print_of("a")))


@pytest.mark.slow
def test_no_reader_is_loaded_unless_a_rule_asks():
    script = """
import sys
from tests.codes.labels import check, photo, print_of
del sys.modules["zxingcpp"]
assert check("area(label) > 0", photo(print_of("a"))).verdict == "normal"
assert not {"zxingcpp", "rapidocr"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
