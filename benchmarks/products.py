"""Every product from its marks and `learn` alone, beside anomalib given the same good photos.

LOGICAD_DATA=DIR [ANOMALIB_PYTHON=PYTHON] python -m benchmarks.products [PRODUCT...]

No product has a setting of its own. Any verdict but `normal` is a reject. anomalib is no dependency of the
project: install it in an environment of its own, and name that one's Python.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, geometric_mean, median

from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.splits import Split, part_at_fault, splits
from logicad_perception.image import load_photo
from logicad_rules import Inspector, Verdict, load
from logicad_rules.inspection.batch import inspect_all
from logicad_rules.inspection.inputs import Input
from logicad_rules.threads import in_order
from tests.real_products import DISTURBANCES, folder_of, photos_in, violated

PEERS = "PatchCore", "AnomalyDINO"
ROUNDS, TIMED_PHOTOS = 3, 16
# Linux counts the parent's memory into a child's peak, so a small process starts the command and reports.
PEAK = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"


def command(*arguments):
    """Runs the command line, and gives its seconds and its peak memory in megabytes."""
    start = time.perf_counter()
    line = [sys.executable, "-c", PEAK, sys.executable, "-m", "logicad_rules", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert not re.search("^(error|Traceback)", done.stderr, re.M), done.stderr
    return time.perf_counter() - start, int(done.stdout.split()[-1]) / 1024


def learned(name, split, options):
    """The rule file, and the seconds that learning took."""
    folder = options.work / ("no_marks" if options.no_marks else "marks")
    marks, rules = folder / f"{name}.marks.logic", folder / f"{name}.logic"
    if options.again and rules.exists():
        return rules, float("nan")
    folder.mkdir(exist_ok=True)
    marks.write_text(split.marks, encoding="utf-8")
    rules.unlink(missing_ok=True)
    given = [] if options.no_marks else [marks]
    return rules, command("learn", *given, *split.learn, "--references", split.folder, "-o", rules)[0]


def corrected(rules, split, count):
    """The rules after learning from some bad photos, spread over the defects, and the split without those."""
    shown, output = split.bad[:: len(split.bad) // count][:count], rules.with_suffix(".bad.logic")
    command("learn", rules, *split.learn, "--bad", *shown, "--references", split.folder, "-o", output)
    return output, split._replace(bad=[path for path in split.bad if path not in shown])


def check(inspector, photos):
    results = list(inspect_all(inspector, (Input(str(path), photo=path) for path in photos)))
    assert all(each.verdict is not Verdict.ERROR for each in results), [each.reason for each in results]
    return results


def passes(result):
    return result.verdict is Verdict.NORMAL


def auroc(split, scores):
    return 100 * roc_auc_score([0] * len(split.good) + [1] * len(split.bad), scores)


def accuracy(inspector, split, listing):
    good, bad = check(inspector, split.good), check(inspector, split.bad)
    mistakes = [each for each in good if not passes(each)], [each for each in bad if passes(each)]
    for each in [*mistakes[0], *mistakes[1]] if listing else ():
        print("   ", each.input, each.verdict, f"{each.score:.2f}", *violated(each), each.reason or "")
    area = auroc(split, [each.score for each in (*good, *bad)])
    return area, len(mistakes[1]), len(bad), len(mistakes[0]), len(good)


def edits(inspector, split, listing):
    right = {True: [], False: []}
    for path, result in zip(split.edited, check(inspector, split.edited), strict=True):
        harmless = path.parent.name == "good"
        named = any(re.search(part_at_fault(path), rule) for rule in violated(result))
        right[harmless].append(passes(result) if harmless else named)
        if listing and not right[harmless][-1]:
            print("   ", path, result.verdict, *violated(result), result.reason or "")
    print(
        f"    edits: {sum(right[False])} of {len(right[False])} defects rejected with the right part named, "
        f"{sum(right[True])} of {len(right[True])} harmless changes passed"
    )


def disturbed(inspector, split):
    for name, change in {"as taken": lambda photo: photo, **DISTURBANCES}.items():
        results = in_order(
            lambda path, f=change: inspector.check(f(load_photo(path))), split.good + split.bad, 3
        )
        rejected = [not passes(each) for each in results]
        f1 = 100 * f1_score([0] * len(split.good) + [1] * len(split.bad), rejected)
        print(f"    {name:14} F1 {f1:5.1f}, {sum(rejected[: len(split.good)])} false rejects", flush=True)


def ask(peers, peer, split, photos, timed=False):
    print(json.dumps([peer, split.learn, photos, timed], default=str), file=peers.stdin, flush=True)
    return json.loads(peers.stdout.readline())


def speed(inspector, split, peers):
    """Milliseconds a photo, ours and PatchCore's. They take turns, after a round that warms them up."""
    photos = ((split.good + split.bad) * TIMED_PHOTOS)[:: max(1, len(split.good + split.bad) // TIMED_PHOTOS)]
    photos, rounds = photos[:TIMED_PHOTOS], []
    for _ in range(ROUNDS + 1):
        start = time.perf_counter()
        check(inspector, photos)
        own = time.perf_counter() - start
        rounds.append((own, ask(peers, "PatchCore", split, photos, True)[1] if peers else float("nan")))
    return [1000 * median(each) / TIMED_PHOTOS for each in zip(*rounds[1:], strict=True)]


def show(name, area, escapes, bad, rejects, good, *more):
    print(
        f"{name:16}{area:6.1f}{escapes:6}/{bad:<4}{rejects:5}/{good:<4}",
        *(f"{x:9.1f}" for x in more),
        flush=True,
    )


def table(chosen, options, peers):
    print(f"{'':16} AUROC    passed   rejected   learn s", *(PEERS if peers and options.peers else ()))
    rows, inspectors = {}, {}
    for name, split in chosen.items():
        rules, seconds = learned(name, split, options)
        inspector = inspectors[name] = Inspector(rules, references=split.folder)
        if options.bad:
            rules, split = corrected(rules, split, options.bad)
            show(f"{name[:9]} before", *accuracy(inspector, split, False))
            inspector = Inspector(rules, references=split.folder)
        others = [
            auroc(split, ask(peers, peer, split, split.good + split.bad)[0])
            for peer in (PEERS if peers and options.peers else ())
        ]
        show(name, *(row := (*accuracy(inspector, split, options.list), seconds, *others)))
        if split.edited:
            edits(inspector, split, options.list)
            if options.disturbed:
                disturbed(inspector, split)
        else:
            rows[name] = row
    if rows:
        columns = list(zip(*rows.values(), strict=True))
        show(
            f"{len(rows)} of products/", fmean(columns[0]), *map(sum, columns[1:5]), *map(fmean, columns[5:])
        )
    return inspectors


def timings(chosen, inspectors, peers):
    pins = folder_of("pushpins")
    chosen = chosen | {"pushpins": Split("", pins, photos_in(pins)[:2], [], photos_in(pins), [])}
    inspectors = inspectors | {"pushpins": Inspector(load("measured/pushpins"), references=pins)}
    print(f"\n{'ms a photo':16}{'ours':>7}{'PatchCore':>11}{'ratio':>7}{'one check, s':>14}{'MB':>6}")
    ratios = []
    for name, split in chosen.items():
        own, other = speed(inspectors[name], split, peers)
        ratios.append(other / own)
        rules = inspectors[name].rules.file.path
        seconds, memory = command("check", split.learn[1], "--rules", rules, "--references", split.folder)
        print(f"{name:16}{own:7.1f}{other:11.1f}{ratios[-1]:7.1f}{seconds:14.2f}{memory:6.0f}", flush=True)
    print(f"{'geometric mean':34}{geometric_mean(ratios) if peers else float('nan'):7.1f}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("products", nargs="*")
    parser.add_argument("--no-marks", action="store_true", help="learn from the good photos alone")
    parser.add_argument(
        "--bad", type=int, metavar="N", help="then learn from N bad photos, and test the rest"
    )
    parser.add_argument("--disturbed", action="store_true", help="also test on disturbed copies of photos")
    parser.add_argument(
        "--peers", action="store_true", help="score anomalib's models too, which takes an hour"
    )
    parser.add_argument("--speed", action="store_true", help="time the checks, beside PatchCore")
    parser.add_argument("--list", action="store_true", help="list the mistakes")
    parser.add_argument(
        "--work", type=Path, metavar="DIR", help="keep rule files and all that is fitted here"
    )
    parser.add_argument("--again", action="store_true", help="use the rule files that DIR holds")
    options = parser.parse_args()
    chosen = {name: each for name, each in splits().items() if name in (options.products or [name])}
    with ExitStack() as stack:
        options.work = options.work or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        options.work.mkdir(exist_ok=True)
        os.environ["LOGICAD_CACHE"] = str(options.work / "cache")
        peers = None
        if (python := os.environ.get("ANOMALIB_PYTHON")) and (options.peers or options.speed):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            line = [python, Path(__file__).with_name("anomalib_peers.py"), options.work]
            peers = stack.enter_context(subprocess.Popen(line, text=True, **pipes))
        inspectors = table(chosen, options, peers)
        if options.speed:
            timings(chosen, inspectors, peers)


if __name__ == "__main__":
    main()
