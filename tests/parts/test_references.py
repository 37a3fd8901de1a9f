"""What is wrong with marks and zones, as far as that shows with no model."""

import hashlib

import onnxruntime
import pytest
from PIL import Image

from logicad_perception.parts import check_marks
from logicad_perception.parts.predict.backbone import has_gpu
from logicad_rules import LogicadError, loads
from tests.parts.bench import RULES


@pytest.fixture
def check(tmp_path):
    Image.new("RGB", (800, 600)).save(tmp_path / "reference.png")
    Image.new("RGB", (600, 600)).save(tmp_path / "square.png")
    return lambda text: check_marks(loads(text, tmp_path / "bench.logic"))


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ('"reference.png"', '"absent.png"', "cannot read the reference"),
        ("418, 238, 582, 482", "418, 238, 982, 482", "lies outside the photo of 800 × 600"),
        ("418, 238, 582, 482", "718, 238, 782, 482", "`plate at 718.* is not in what is inspected"),
        ("part plate", "part plate part lid", "no reference marks the part `lid`"),
        ("follows plate", "follows chip", "must show exactly one, not 3"),
        ("zone tab", 'reference "square.png": wire at 1, 2, 3, 4 zone tab', "not the shape of the first"),
        (
            "ignore",
            "zone z at 900, 0, 1000, 100 ignore",
            "`z` lies outside the first reference, of 800 × 600",
        ),
        ("ignore", "zone z grid 2 by 1 at 0, 0, 400, 1200 ignore", "`z_2_1` lies outside"),
        ("ignore", "zone z at 720, 0, 780, 100 ignore", "`z` is not in what is inspected"),
    ],
)
def test_a_mistake_is_named(check, before, after, cause):
    with pytest.raises(LogicadError, match=cause):
        check(RULES.replace(before, after))


def test_a_pin_refuses_any_other_photo(check, tmp_path):
    pin = hashlib.sha256((tmp_path / "reference.png").read_bytes()).hexdigest()[:8]
    pinned = RULES.replace('.png"', f'.png" sha256 "{pin}"')
    check(pinned)
    Image.new("RGB", (800, 600), "red").save(tmp_path / "reference.png")
    with pytest.raises(LogicadError, match="not the photo that its marks were drawn on"):
        check(pinned)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_build_for_cuda_is_no_gpu(monkeypatch):
    if has_gpu():
        pytest.skip("this machine has one")
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    assert not has_gpu.__wrapped__()
