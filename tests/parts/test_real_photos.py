"""The bundled measured rule sets on real photos. `benchmarks.accuracy` has the full tables."""

import json

import pytest

from tests.real_products import defects, fits, folder_of, labelled, results

pytestmark = pytest.mark.slow


def test_every_screw_photo_is_right_and_its_empty_corners_are_named(cli, data):
    folder = data / "screws_block"
    done = cli(
        "check", folder, "--rules", "measured/screws_block", "--references", folder, "--format", "jsonl"
    )
    checked = [json.loads(line) for line in done.out.splitlines()]
    assert len(checked) == len(list(folder.glob("*/*.jpg"))) > 0
    for result in checked:
        corners = zip(("1_1", "1_2", "2_1", "2_2"), result["input"][-8:-4], strict=True)
        empty = {f"count_in(screw, corner_{corner}, 0)" for corner, present in corners if present == "0"}
        named = {fact for each in result["violations"] for fact in each["facts"] if "count_in" in fact}
        assert (result["verdict"], named) == ("anomalous" if empty else "normal", empty), result["input"]


@pytest.mark.parametrize("product", ["juice_bottle", "pushpins"])
def test_no_bad_product_passes_and_few_good_ones_fail(data, product):
    checked = results(product, labelled(folder_of(product)))
    bad = {path: result for path, result in checked.items() if defects()[path]}
    good = [result for path, result in checked.items() if path not in bad]
    assert bad and all(result.verdict != "normal" for result in bad.values())
    assert sum(fits(*each) for each in bad.items()) >= 0.9 * len(bad)
    assert sum(result.verdict == "normal" for result in good) >= 0.9 * len(good) > 0
