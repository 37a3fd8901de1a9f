"""Crops of zones and of `focus` phrases."""

import pytest
from PIL import Image

from logicad_perception.measures.observed import PartsObservation
from logicad_perception.observation import Context
from logicad_perception.vlm.grounding_dino import MOST_BOXES
from logicad_perception.vlm.settings import Settings
from logicad_rules import loads
from logicad_rules.inspection.agreement import AgreedDescriber
from tests.scripted_server import DESCRIPTION, completion, failure

pytestmark = pytest.mark.slow

CLEAN = "predicate clean\nrule tidy: clean\n"
ZONED = CLEAN + "zone tray grid 1 by 2 at 0, 0, 200, 100\n"


@pytest.fixture(autouse=True)
def clean(server):
    server.script["formalise"] = "clean"


@pytest.fixture(scope="module")
def detector(tmp_path_factory):
    """GroundingDINO's real classes, tiny and with random weights."""
    import torch
    import transformers as hf

    folder = tmp_path_factory.mktemp("detector")
    # The model finds the ends of phrases by BERT's own token numbers.
    words = {0: "[PAD]", 100: "[UNK]", 101: "[CLS]", 102: "[SEP]", 103: "[MASK]", 1012: ".", 1013: "fruit"}
    tokeniser = hf.BertTokenizer(vocab={words.get(number, f"w{number}"): number for number in range(1030)})
    images = hf.GroundingDinoImageProcessorPil(size={"shortest_edge": 96, "longest_edge": 128})
    hf.GroundingDinoProcessor(images, tokeniser).save_pretrained(folder)
    torch.manual_seed(0)
    config = hf.GroundingDinoConfig(
        backbone_config=hf.SwinConfig(embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]),
        text_config=hf.BertConfig(
            vocab_size=1030, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16
        ),
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        num_queries=20,
    )
    hf.GroundingDinoForObjectDetection(config).save_pretrained(folder)
    return folder


def test_zones_go_as_crops_after_the_whole_photo(check, server, rule_file):
    result = check("--no-one-image", rules=rule_file(ZONED))
    assert [each["box"] for each in result["regions"]] == [[0, 0, 100, 100], [100, 0, 200, 100]]
    assert [image.size for image in server.requests[0].images] == [(400, 300), (108, 108), (116, 108)]
    assert "crop 2: the zone `tray_1_2`" in server.requests[0].text
    assert check("--no-regions", rules=rule_file(ZONED))["regions"] == []


def test_zones_are_scaled_from_the_reference(check, rule_file, tmp_path):
    Image.new("RGB", (200, 150)).save(tmp_path / "good.png")
    result = check("--no-format-embedding", rules=rule_file(ZONED + 'reference "good.png"'))
    assert result["regions"][1]["box"] == [200, 0, 400, 200]


def test_measured_parts_place_the_zones():
    rules = loads(
        CLEAN + 'part lid\nreference "a.png": lid at 0, 0, 9, 9\nzone seal follows lid at 0, 0, 9, 9'
    )
    measured = PartsObservation("count(foreign, 0)", zones={"seal": ((20, 10), (50, 20), (40, 50), (10, 40))})
    seen = AgreedDescriber(rules, Settings(), None, ["clean"]).observe(
        Image.new("RGB", (64, 64)), Context((measured,))
    )
    assert seen.details["regions"] == [{"label": "the zone `seal`", "box": [10, 10, 50, 50]}]


def test_a_photo_and_its_crops_go_as_one_image(check, server, rule_file):
    check(rules=rule_file(ZONED))
    assert [[image.size for image in each.images] for each in server.of("describe")] == [[(400, 433)]] * 3


def test_a_server_that_refuses_several_images_says_what_to_give(check, server, rule_file):
    server.script["describe"] = failure(400, "At most 1 image(s) may be provided in one request.")
    assert "give `--one-image`" in check("--no-one-image", rules=rule_file(ZONED))["reason"]


@pytest.mark.parametrize("kept", [slice(-4, None), slice(1)])
def test_a_server_that_drops_images_silently_still_sees_the_whole_photo(
    check, server, rule_file, photo, kept
):
    cracked = Image.new("RGB", (1600, 1280))
    cracked.paste("red", (1400, 1100, 1500, 1200))
    cracked.save(photo)

    def describe(request):
        assert sum(image.width * image.height for image in request.images) <= 1536**2
        return "A crack." if any(map(_has_red, request.images[kept])) else "Fine."

    server.script |= {
        "describe": describe,
        "formalise": lambda each: "not " * ("A crack" in each.text) + "clean",
    }
    assert check(rules=rule_file(CLEAN + "zone tray grid 2 by 3 at 0, 0, 900, 600"))["verdict"] == "anomalous"


def _has_red(image):
    return any(red > 200 and green < 60 for _, (red, green, _) in image.reduce(8).getcolors(2**24))


@pytest.mark.parametrize(
    ("asks", "used", "context", "verdict"),
    [
        (1, 3000, None, "normal"),
        (1, 4200, None, "error"),
        (1, 4200, 4096, "error"),
        (1, 4200, 32768, "normal"),
        # The photo was dropped, so the server's own count is low.
        (400, 3500, 4096, "error"),
        (400, 5000, 32768, "normal"),
    ],
)
def test_what_overflows_ollamas_context_never_passes(check, server, rule_file, asks, used, context, verdict):
    usage = {"prompt_tokens": used - 500, "completion_tokens": 500}
    server.script["describe"] = (
        200,
        completion(DESCRIPTION)[1] | {"system_fingerprint": "fp_ollama", "usage": usage},
    )
    if context:
        loaded = [
            {"name": "another", "context_length": 9},
            {"name": "seer:latest", "context_length": context},
        ]
        server.script["/api/ps"] = 200, {"models": loaded}
    steps = "".join(f'ask "Look closely at the place {number}."\n' for number in range(asks))
    result = check("--model", "seer", rules=rule_file(CLEAN + steps))
    assert result["verdict"] == verdict
    assert verdict == "normal" or "OLLAMA_CONTEXT_LENGTH" in result["reason"]


def test_the_detectors_boxes_are_crops_and_never_facts(check, server, rule_file, detector):
    result = check("--detector", detector, "--no-one-image", rules=rule_file(CLEAN + 'focus "Fruit"'))
    assert 0 < len(result["regions"]) <= MOST_BOXES
    assert len(server.requests[0].images) == 1 + len(result["regions"])
    assert "fruit" not in server.requests[0].text.lower()
    assert (result["facts"], result["notes"]) == (["clean"], [])


def test_the_model_proposes_keywords_on_request(check, server, rule_file, detector, photo):
    server.script["keywords"] = "Here they are:\n1. Fruit\n- paper tray"
    options = "--detector", detector, "--no-format-embedding", "--good-photo", photo
    assert check(*options, rules=rule_file(CLEAN))["regions"] == []
    result = check(*options, "--propose-focus", rules=rule_file(CLEAN))
    assert result["regions"]
    assert result["notes"][0].endswith('focus "fruit", "paper tray"')
    assert "needs a good photo" in check("--propose-focus", rules=rule_file(CLEAN))["reason"]


def test_without_the_default_detector_the_whole_photo_is_used(check, rule_file, no_local_models):
    result = check(rules=rule_file(CLEAN + 'focus "fruit"'))
    assert result["verdict"] == "normal"
    assert result["notes"][0].startswith("`focus` gave no crops")


def test_a_chosen_detector_that_cannot_load_is_an_error(check, rule_file, tmp_path):
    result = check("--detector", tmp_path, rules=rule_file(CLEAN + 'focus "fruit"'))
    assert "cannot download or load" in result["reason"]


def test_a_12_bit_photo_and_its_reference_reach_the_model_at_their_brightness(
    check, server, rule_file, tmp_path
):
    Image.linear_gradient("L").convert("I").point(lambda value: 16 * value + 7).convert("I;16").save(
        tmp_path / "a.png"
    )
    rules = rule_file(ZONED + 'reference "a.png"')
    assert check(rules=rules, path=tmp_path / "a.png")["verdict"] == "normal"
    assert all(each.images[0].getpixel((128, 250))[0] > 240 for each in server.of("describe"))
