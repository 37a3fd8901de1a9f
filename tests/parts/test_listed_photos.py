import pytest
from PIL import Image

from logicad_perception.parts.references import References
from logicad_perception.parts.train import training
from logicad_rules import LogicadError, loads


def test_a_photo_of_another_shape_is_passed_over_if_bad_and_refused_if_good(tmp_path, monkeypatch):
    for shade, (name, width) in enumerate({"good": 60, "bad": 60, "narrow": 30}.items()):
        Image.new("L", (width, 40), shade).save(tmp_path / f"{name}.png")
    monkeypatch.setattr(training, "annotate", lambda *_: (None, []))
    monkeypatch.setattr(training, "_train", lambda *given, int8: [each.path.stem for each in given[-1]])

    def taught_from(text):
        return training.train(References.read(loads(text, tmp_path / "f.logic"), None), "", int8=True)

    assert taught_from('good "good.png"\nbad: "narrow.png" "bad.png"') == ["good", "bad"]
    with pytest.raises(LogicadError, match=r"the good photo `.*narrow\.png` is 30 × 40 pixels"):
        taught_from('good: "good.png" "narrow.png"')
