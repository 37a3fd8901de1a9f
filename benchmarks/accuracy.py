"""How accurate the bundled measured rule sets are on real photos. Any verdict but `normal` is a reject.

LOGICAD_DATA=DIR python -m benchmarks.accuracy [products] [disturbed] [small] [fp32] [--list]

The juice bottle's good test photos are MVTec's `validation/good`, standing in for `test/good`.
"""

import argparse
import csv
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.products import FITTING, FOLDERS, data_folder, folder_of, photos_in
from logicad_perception.augmentation import compressed, halved, lit, moved
from logicad_perception.image import load_photo
from logicad_perception.parts import teach
from logicad_rules import Verdict, load

FOREIGN = "closed(parts)"
DISTURBANCES = {
    "25 % darker": partial(lit, factor=0.75),
    "25 % brighter": partial(lit, factor=1.25),
    "shifted 3 %": partial(moved, shift=0.03),
    "shifted -3 %": partial(moved, shift=-0.03),
    "turned 2°": partial(moved, degrees=2),
    "turned -2°": partial(moved, degrees=-2),
    "half size": halved,
    "JPEG 70": compressed,
}


@cache
def defects():
    with (data_folder() / "defects.csv").open(encoding="utf-8") as file:
        labels = {data_folder() / row["path"]: row["defects"] for row in csv.DictReader(file)}
    for path in photos_in(folder_of("screws_block")):
        labels[path] = path.parent.name.removeprefix("good")
    return {path: [defect for defect in label.split(";") if defect] for path, label in labels.items()}


def labelled(folder):
    return tuple(path for path in photos_in(folder) if path in defects())


def small(product, kind=""):
    return labelled(data_folder() / "mvtec_loco_small" / product / "test" / kind)


@cache
def results(product, photos, disturbance=None, fp32=False):
    rules = load(f"measured/{product}")
    parts = teach(rules, folder_of(product), fp32=fp32)

    def check(path):
        photo = load_photo(path)
        return rules.check(parts.observe(DISTURBANCES[disturbance](photo) if disturbance else photo).facts)

    with ThreadPoolExecutor(3) as pool:
        return dict(zip(photos, pool.map(check, photos), strict=True))


def violated(result):
    return {rule for violation in result.violations for rule in violation.rules}


def fits(path, result):
    """Each labelled defect is named by a rule that fits it. For screws, so are exactly the empty corners."""
    if defects()[path] == ["missing_screw"]:
        corners = zip(("1_1", "1_2", "2_1", "2_2"), path.stem[-4:], strict=True)
        empty = {f"count_in(screw, corner_{corner}, 0)" for corner, present in corners if present == "0"}
        return empty == {fact for each in result.violations for fact in each.facts if "foreign" not in fact}
    return all(violated(result) & FITTING[defect] for defect in defects()[path])


def only_fits(path, result):
    return fits(path, result) and violated(result) <= set().union(
        *(FITTING[each] for each in defects()[path])
    )


def row(name, checked, listing):
    bad = {path: result for path, result in checked.items() if defects()[path]}
    rejected = {path for path, result in checked.items() if result.verdict is not Verdict.NORMAL}
    truth = [path in bad for path in checked]
    auroc = roc_auc_score(truth, [result.score for result in checked.values()])
    f1 = f1_score(truth, [path in rejected for path in checked])
    print(
        f"{name:36} {len(rejected & bad.keys()):3}/{len(bad):<3} {len(rejected - bad.keys()):7}/"
        f"{len(checked) - len(bad):<5} {100 * auroc:6.1f} {100 * f1:6.1f} "
        f"{sum(fits(*pair) for pair in bad.items()):7} {sum(only_fits(*pair) for pair in bad.items()):11}"
    )
    for path, result in checked.items():
        if listing and not (only_fits(path, result) if path in bad else path not in rejected):
            note(path, result)


def note(path, result):
    facts = [fact for violation in result.violations for fact in violation.facts]
    print(
        "   ", path.name, *defects()[path], result.verdict, *sorted(violated(result)), result.reason or facts
    )


HEADER = f"{'':36} {'caught':7} {'false rejects':13} {'AUROC':>6} {'F1':>6} {'reason':>7} {'no other':>11}"


def products(listing):
    print(HEADER)
    for product in FOLDERS:
        row(product, results(product, labelled(folder_of(product))), listing)


def disturbed(listing):
    print(HEADER)
    for product in ("juice_bottle", "screws_block", "pushpins"):
        for name in DISTURBANCES:
            row(f"{product}, {name}", results(product, labelled(folder_of(product)), name), listing)


def small_photos(listing):
    print(f"{'mvtec_loco_small':22} logical: reason  no other  foreign   structural: foreign  rejected")
    for product in [product for product in FOLDERS if small(product)]:
        logical, structural = (
            results(product, small(product, f"{kind}_anomalies")) for kind in ("logical", "structural")
        )
        right, alone = (sum(test(*pair) for pair in logical.items()) for test in (fits, only_fits))
        false, found = (
            sum(FOREIGN in violated(result) for result in checked.values())
            for checked in (logical, structural)
        )
        rejected = sum(result.verdict is not Verdict.NORMAL for result in structural.values())
        print(
            f"{product:22} {right:12}/{len(logical):<2} {alone:9} {false:8} "
            f"{found:18}/{len(structural):<2} {rejected:9}"
        )
        for path, result in (logical | structural).items() if listing else ():
            note(path, result)


def against_fp32(listing):
    print(f"{'int8 against fp32':22} same verdict")
    for product in FOLDERS:
        photos = labelled(folder_of(product)) + small(product)
        int8, fp32 = results(product, photos), results(product, photos, fp32=True)
        differing = [path for path in photos if int8[path].verdict is not fp32[path].verdict]
        print(f"{product:22} {len(photos) - len(differing):8}/{len(photos)}")
        for path in differing if listing else ():
            note(path, int8[path])
            note(path, fp32[path])


TABLES = {"products": products, "disturbed": disturbed, "small": small_photos, "fp32": against_fp32}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="*", default=["products", "small"], help=", ".join(TABLES))
    parser.add_argument("--list", action="store_true", help="list the photos that are not plainly right")
    arguments = parser.parse_args()
    for table in arguments.tables:
        TABLES[table](arguments.list)
        print()


if __name__ == "__main__":
    main()
