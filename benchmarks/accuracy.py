"""How accurate the bundled measured rule sets are on real photos. Any verdict but `normal` is a reject.

LOGICAD_DATA=DIR python -m benchmarks.accuracy [products] [disturbed] [small] [fp32] [--list]

The juice bottle's good test photos are MVTec's `validation/good`, standing in for `test/good`.
"""

import argparse

from sklearn.metrics import f1_score, roc_auc_score

from logicad_rules import Verdict
from tests.real_products import (
    DISTURBANCES,
    FITTING,
    FOLDERS,
    data_folder,
    defects,
    fits,
    folder_of,
    labelled,
    results,
    violated,
)

FOREIGN = "closed(parts)"


def small(product, kind=""):
    return labelled(data_folder() / "mvtec_loco_small" / product / "test" / kind)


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
