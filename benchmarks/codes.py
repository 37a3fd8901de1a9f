"""How often codes and print are read rightly, left open or misread, and the processor's time for a photo.

LOGICAD_DATA=DIR python -m benchmarks.codes [codes] [print] [strips]
"""

import random
import sys
import time
from collections import Counter, defaultdict
from statistics import median

from logicad_rules import Inspector, loads, quoted
from logicad_rules.engine.loading import bundled
from tests.codes import labels
from tests.real_products import data_folder

TURNS = (0, 22, 45, 127, 180, 263)
BLURS = (0, 1, 2, 3)
OUTCOMES = {"normal": "right", "unknown": "open", "anomalous": "wrong"}


def row(name: str, measure: str, label_of, turns) -> None:
    cells, times = [], []
    for blur in BLURS:
        seen = Counter()
        for turn in turns:
            label, text = label_of()
            shown = labels.photo(label, turn=turn, blur=blur, seed=turn % 360)
            started = time.process_time()
            result = labels.check(f"{measure}(label) = {quoted(text)}", shown)
            times.append(1000 * (time.process_time() - started))
            seen[OUTCOMES[result.verdict]] += 1
            if result.verdict == "anomalous":
                print(f"    {text} at {turn}°, blur {blur}: {result.facts[-1]}")
        cells.append("/".join(str(seen[each]) for each in OUTCOMES.values()))
    print(f"{name:24}" + "".join(f"{each:>9}" for each in cells) + f"{median(times):7.0f}", flush=True)


def heading() -> None:
    print(f"{'right/open/wrong, blur':24}" + "".join(f"{each:>9}" for each in BLURS) + f"{'ms':>7}")


def codes() -> None:
    heading()
    for kind, text in labels.CODES.items():
        row(kind, "code", lambda kind=kind, text=text: (labels.code(kind), text), TURNS)


def lots() -> None:
    """Random ones, as the model might guess a word."""
    draw = random.Random(0)

    def lot():
        text = f"{''.join(draw.choices('ABCDEFGHJKLMNPRSTUVWXYZ', k=2))}-{draw.randrange(10**6):06}"
        return labels.print_of(text), text

    heading()
    row("printed", "printed", lot, (0, 3, -8, 15, -25, 40))
    row("printed_turned", "printed_turned", lot, TURNS)


def strips() -> None:
    """The bundled juice bottle, with one more rule."""
    data, path = data_folder(), bundled()["measured/juice_bottle"]
    rules = loads(path.read_text("utf-8") + '\nrule wording: printed(strip) = "100% Juice"', path)
    bottles, edited = data / "mvtec_loco/juice_bottle", data / "edited/juice_bottle"
    inspector, read = Inspector(rules, references=bottles), defaultdict(Counter)
    for photo in sorted([*bottles.glob("*/good/*"), *edited.glob("good/*"), *edited.glob("strip_*/*")]):
        facts = inspector.check(photo).facts
        texts = [each for each in facts if "printed(" in each or each == "count(strip, 0)"]
        read[photo.parent.relative_to(data)][texts[0] if texts else "open"] += 1
    for folder, seen in read.items():
        print(f"{folder!s:44}{dict(seen)}", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("codes", "print", "strips"):
        {"codes": codes, "print": lots, "strips": strips}[name]()
