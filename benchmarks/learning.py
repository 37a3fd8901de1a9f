"""How accurate learned rules are on MVTec LOCO's juice bottle, from marks and good photos alone.

LOGICAD_DATA=DIR python -m benchmarks.learning [--disturbed]

The test photos are `validation/good`, standing in for `test/good`, and `test/logical_anomalies`. Any verdict
but `normal` is a reject.
"""

import argparse
import re
from concurrent.futures import ThreadPoolExecutor

from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.accuracy import DISTURBANCES, defects, labelled, violated
from benchmarks.products import folder_of
from logicad_perception.image import load_photo
from logicad_perception.parts import teach
from logicad_rules import Verdict, loads
from logicad_rules.cli.learn import learn_text
from logicad_rules.engine.loading import locate
from logicad_rules.language.diagnostics import Source
from logicad_rules.language.parse import parse

# The learned rules that name each labelled defect.
FITTING = {
    "empty_bottle": "juice_count|juice_size",
    "wrong_fill_level_not_enough": "juice_size|juice_place|juice_to_scenery|mouth_to_juice",
    "wrong_fill_level_too_much": "juice_size|juice_place|juice_to_scenery|mouth_to_juice",
    "wrong_juice_type": "icon_matches_juice",
    "missing_top_label": "label_count",
    "missing_bottom_label": "strip_count",
    "missing_fruit_icon": "icon_count",
    "misplaced_fruit_icon": "icon_to_",
    "misplaced_label_top": "label_to_|label_place|(strip|mouth)_to_label",
    "misplaced_label_bottom": "strip_to_|strip_place|mouth_to_strip",
    "swapped_labels": "(label|strip)_(to_|place)",
}
AS_TAKEN = {"as taken": lambda photo: photo}


def marks(parts):
    """The bundled rule set's marks of these parts, and nothing else of it."""
    path = locate("measured/juice_bottle")
    lines = []
    for declaration in parse(Source(path, path.read_text(encoding="utf-8")), []):
        first, *rest = declaration.items
        if declaration.kind == "sort" or (declaration.kind == "part" and first.text in parts):
            lines.append(declaration.span.text)
        elif declaration.kind == "reference":
            lines.append(f"reference {first.span.text}:")
            lines += [mark.span.text for mark in rest if mark and mark.items[0].text in parts]
    return loads("\n".join(lines))


def fits(result, labels):
    return any(re.match(FITTING[defect], rule) for defect in labels for rule in violated(result))


def figures(rules, parts, photos, change):
    with ThreadPoolExecutor(2) as pool:
        results = list(
            pool.map(lambda path: rules.check(parts.observe(change(load_photo(path))).facts), photos)
        )
    bad = [bool(labels) for labels in photos.values()]
    rejected = [result.verdict is not Verdict.NORMAL for result in results]
    caught = [
        fits(result, labels)
        for result, labels, reject in zip(results, photos.values(), rejected, strict=True)
        if labels and reject
    ]
    return (
        f"{100 * roc_auc_score(bad, [result.score for result in results]):.1f}",
        f"{100 * f1_score(bad, rejected):.1f}",
        f"{len(caught)}/{sum(bad)}",
        f"{sum(rejected) - len(caught)}/{len(bad) - sum(bad)}",
        f"{sum(caught)}/{len(caught)}",
    )


def show(*cells):
    print(f"{cells[0]:<16}{cells[1]:<15}" + "".join(f"{cell:>15}" for cell in cells[2:]), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--disturbed", action="store_true", help="also test on disturbed copies of the photos"
    )
    changes = AS_TAKEN | (DISTURBANCES if parser.parse_args().disturbed else {})
    product = folder_of("juice_bottle")
    photos = {path: defects()[path] for path in labelled(product)}
    show("marks", "photos", "AUROC", "F1", "caught", "false rejects", "rule fits")
    plain = ("juice", "label", "icon", "strip")
    for name, parts in (("with the mouth", (*plain, "mouth")), ("without it", plain)):
        rules = loads(learn_text(marks(parts), [product / "train" / "good"], product).text)
        taught = teach(rules, product)
        for condition, change in changes.items():
            show(name, condition, *figures(rules, taught, photos, change))


if __name__ == "__main__":
    main()
