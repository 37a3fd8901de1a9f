"""The breakfast rules on the facts that the LogicAD authors recorded. `unknown` counts as a reject.

LOGICAD_DATA=DIR python -m benchmarks.recorded

The authors' reasoner gives F1 83.5 on these records. Its table of synonyms takes oranges and clementines for
tangerines and peaches for nectarines, and has five broader words, so the like-for-like row does too.
"""

import json
import re

from sklearn.metrics import f1_score

from benchmarks.products import data_folder
from logicad_rules import Verdict, load, loads


def tables():
    bundled = load("breakfast_box")
    # Of the words that the bundled rules leave open, the authors' table lacks this one alone.
    lenient = re.sub(r"(?m)^synonym look_alike:.*", "", bundled.file.sources[0].text)
    lenient = lenient.partition("\nexample ")[0] + "\nsynonym look_alike: stone_fruit\n"
    return {"as bundled": bundled, "with the authors' words": loads(lenient)}


def main():
    lines = (data_folder() / "recorded" / "breakfast_box.facts.jsonl").read_text("utf-8").splitlines()
    records = [each for each in map(json.loads, lines) if "train/" not in each["id"]]
    bad = ["good/" not in each["id"] for each in records]
    print(f"{len(bad) - sum(bad)} good and {sum(bad)} bad boxes")
    print(f"{'synonyms':26}{'escapes':>9}{'false rejects':>15}{'good unknown':>14}{'F1':>7}")
    for name, rules in tables().items():
        verdicts = [rules.check(each["facts"]).verdict for each in records]
        rejected = [verdict is not Verdict.NORMAL for verdict in verdicts]
        good = [verdict for verdict, is_bad in zip(verdicts, bad, strict=True) if not is_bad]
        passed = good.count(Verdict.NORMAL)
        print(
            f"{name:26}{rejected.count(False) - passed:9}{len(good) - passed:15}"
            f"{good.count(Verdict.UNKNOWN):14}{100 * f1_score(bad, rejected):7.1f}"
        )


if __name__ == "__main__":
    main()
