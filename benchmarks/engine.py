"""The engine beside the paper's way of reasoning, its growth, its memory and its start.

python -m benchmarks.engine [recorded | growth | instances | memory | start]...

No scene's result is cached. Loaded rules do remember what short lines of facts say, and the outcome and the
repair of each small connected component of counts and kinds. "Just loaded" and each command start with none.
"""

import compileall
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path

import logicad_perception
import logicad_rules
from logicad_rules import Rules
from logicad_rules.provers.prover9.input import query_input
from logicad_rules.provers.prover9.prover import search
from tests.prover9_program import packaged_prover9

COMMAND = [sys.executable, "-m", "logicad_rules"]


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median of several runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def papers_way(rules: Rules, scenes: list[str], program: str) -> float:
    """Seconds a scene, with one Prover9 process a query and the facts deleted one by one.

    Only the processes are timed. Reading the facts and writing their input are left out, in Prover9's favour.
    """
    spent = 0.0

    def refuted(claims: list) -> bool:
        nonlocal spent
        problem, _ = query_input(claims)
        started = time.perf_counter()
        proved = search(program, problem, 10).proved
        spent += time.perf_counter() - started
        return bool(proved)

    for scene in map(rules.scene, scenes):
        needed = scene.facts
        if refuted([*scene.clauses, *needed]):
            for fact in scene.facts:
                others = [each for each in needed if each is not fact]
                needed = others if refuted([*scene.clauses, *others]) else needed
    return spent / len(scenes)


def distinct_scenes(recorded: list[str], count: int) -> list[str]:
    """Recorded scenes with lines swapped for others', no two with the same set of lines."""
    chance = random.Random(0)
    lines = [line for scene in recorded for line in scene.splitlines()]
    scenes: dict[frozenset[str], str] = {}
    while len(scenes) < count:
        scene = [
            chance.choice(lines) if chance.random() < 0.2 else line
            for line in chance.choice(recorded).splitlines()
        ]
        scenes.setdefault(frozenset(scene), "\n".join(scene))
    return list(scenes.values())


def recorded(folder: Path) -> Iterator[str]:
    file = Path(os.environ["LOGICAD_DATA"], "recorded", "breakfast_box.facts.jsonl")
    scenes = [
        line["facts"] for line in map(json.loads, file.read_text().splitlines()) if "test/" in line["id"]
    ]
    program = os.environ.get("PROVER9") or str(packaged_prover9(folder))
    rules = logicad_rules.load("breakfast_box")
    paper = statistics.median(papers_way(rules, scenes, program) for _ in range(3))
    yield f"the paper's way, {len(scenes)} scenes: {paper * 1e3:.1f} ms a scene"

    def check_all(rules: Rules) -> None:
        for scene in scenes:
            rules.check(scene)

    check_all(rules)
    warm = seconds(lambda: check_all(rules), 15) / len(scenes)
    yield f"API, lines seen before: {warm * 1e3:.3f} ms a scene, {paper / warm:.0f} times as fast"
    fresh = [logicad_rules.load("breakfast_box") for _ in range(9)]
    cold = seconds(lambda: check_all(fresh.pop()), len(fresh)) / len(scenes)
    yield f"API, rules just loaded: {cold * 1e3:.3f} ms a scene, {paper / cold:.0f} times as fast"

    many = distinct_scenes(scenes, 10_000)
    batch = folder / "scenes.jsonl"
    batch.write_text("".join(json.dumps({"id": n, "facts": scene}) + "\n" for n, scene in enumerate(many)))
    paper = papers_way(rules, many[::50], program)
    yield f"the paper's way, every 50th of 10,000 distinct scenes: {paper * 1e3:.1f} ms a scene"
    for options in (["--format", "jsonl"], ["--format", "csv"], ["--format", "text"]):
        each = seconds(
            lambda options=options: run("check", batch, "--rules", "breakfast_box", *options), 3
        ) / len(many)
        yield f"command line, {options[1]}: {each * 1e3:.3f} ms a scene, {paper / each:.0f} times as fast"


def kit(parts: int, *, summed: bool = False) -> tuple[str, str, str]:
    """Rules, a good scene and a bad one."""
    names = [f"part_{n}" for n in range(parts)]
    rules = f"sort piece: {', '.join(names)}\npredicate holds(piece, number) functional default 0\n"
    if summed:
        rules += f"rule total: sum(p in piece: holds(p)) = {sum(n % 3 + 1 for n in range(parts))}\n"
    else:
        rules += "".join(f"rule has_{name}: holds({name}, {n % 3 + 1})\n" for n, name in enumerate(names))
    facts = [f"holds({name}, {n % 3 + 1})" for n, name in enumerate(names)]
    return rules, "\n".join(facts), "\n".join(fact for n, fact in enumerate(facts) if n % 10)


def grid(side: int) -> tuple[str, str, str]:
    rules = f"part pin\nallow foreign\nzone tray grid {side} by {side} at 0, 0, 1000, 1000\n"
    rules += "rule filled: forall cell in tray: count_in(pin, cell) = 1\n"
    cells = [f"tray_{row + 1}_{column + 1}" for row in range(side) for column in range(side)]
    good = "\n".join(f"count_in(pin, {cell}, 1)" for cell in cells)
    return rules, good, "\n".join(f"count_in(pin, {cell}, {int(n % 10 > 0)})" for n, cell in enumerate(cells))


def readings(count: int) -> tuple[str, str, str]:
    slots = [f"slot_{n}" for n in range(count)]
    rules = f"sort slot: {', '.join(slots)}\n"
    rules += "".join(
        f"predicate {fruit}(slot, number) functional default 0\n" for fruit in ("apples", "pears")
    )
    rules += "rule one_fruit: forall s in slot: apples(s) + pears(s) = 1\n"
    facts = [f"apples({slot}, 1) or pears({slot}, 1)" for slot in slots]
    return rules, "\n".join(facts), "\n".join([*facts[1:], "apples(slot_0, 2) or pears(slot_0, 2)"])


def growth(_: Path) -> Iterator[str]:
    cases = {f"kit of {size}": kit(size) for size in (10, 100, 1000, 10_000)}
    cases |= {f"one sum over {size}": kit(size, summed=True) for size in (100, 1000)}
    cases |= {
        "5 x 5 grid": grid(5),
        "50 x 50 grid": grid(50),
        "30 `or` facts": readings(30),
        "300 `or` facts": readings(300),
    }
    yield f"{'ms':20}{'load':>9}{'first':>9}{'good':>9}{'bad':>9}{'repair':>9}"
    for name, case in cases.items():
        yield f"{name:20}" + "".join(f"{each * 1e3:9.2f}" for each in _time_case(*case))


def _time_case(text: str, good: str, bad: str) -> list[float]:
    load = seconds(lambda: logicad_rules.loads(text), 3)
    rules = logicad_rules.loads(text)
    first = seconds(lambda: rules.check(good), 1)
    assert (rules.check(good).verdict, rules.check(bad).verdict) == ("normal", "anomalous")
    checks = [seconds(lambda scene=scene: rules.check(scene), 3) for scene in (good, bad)]
    return [load, first, *checks, seconds(lambda: rules.check(bad, repair=True), 1)]


def instances(_: Path) -> Iterator[str]:
    """Every scene has new values, as a camera gives them, and in a bad one a tenth of them are wrong."""
    chance = random.Random(0)

    def each(measure: str, count: int, value: Callable[[int], float]) -> Callable[[bool], list[str]]:
        return lambda bad: (
            [f"count(pin, {count})"]
            + [
                f"{measure}(pin_{n}, {value(n - (bad and n % 10 == 0) * 0.99) + chance.random():.4f})"
                for n in range(1, count + 1)
            ]
        )

    def gaps(bad: bool) -> list[str]:
        touching = {(n - 1, n) for n in range(10, 101, 10) if bad}
        return ["count(pin, 100)"] + [
            f"gap(pin_{a}, pin_{b}, {10 * ((a, b) not in touching) + chance.random():.4f})"
            for a, b in combinations(range(1, 101), 2)
        ]

    both = "forall a in pin: forall b in pin: a != b ->"
    cases = {
        "500, a limit each": (
            "forall p in pin: length(p) in 40 .. 44",
            each("length", 500, lambda n: 41 + 9 * (n % 1 > 0)),
        ),
        "500, evenly spaced": (
            "forall a, b in neighbours(pin): center_x(b) - center_x(a) in 8 .. 12",
            each("center_x", 500, lambda n: 10 * n),
        ),
        "100, each pair's gap": (f"{both} gap(a, b) >= 5", gaps),
        "100, each pair's distance": (
            f"{both} abs(center_x(a) - center_x(b)) >= 5",
            each("center_x", 100, lambda n: 10 * n),
        ),
    }
    yield f"{'ms':28}{'first':>9}{'good':>9}{'bad':>9}"
    for name, (formula, scene) in cases.items():
        rules = logicad_rules.loads(f"part pin\nallow foreign\nrule r: {formula}")
        times = [
            _time_scenes(rules, [scene(bad) for _ in range(n)], bad)
            for bad, n in ((False, 1), (False, 5), (True, 5))
        ]
        yield f"{name:28}" + "".join(f"{each * 1e3:9.1f}" for each in times)


def _time_scenes(rules: Rules, scenes: list[list[str]], bad: bool) -> float:
    def check() -> None:
        assert rules.check(scenes.pop()).verdict == ("anomalous" if bad else "normal")

    return seconds(check, len(scenes))


def memory(_: Path) -> Iterator[str]:
    """Every scene has a line of its own, and one in twenty has readings of its own."""
    rules = logicad_rules.load("breakfast_box")
    for n in range(1, 1_000_001):
        unsure = f" or left(apple, {n}); left(apple, 1) or left(apple, 2)" * (n % 20 == 0)
        rules.check(
            f"left(tangerine, 2); left(nectarine, {n}){unsure}; right(cereal, irrel); right(nut, irrel)"
        )
        if n in (50_000, 250_000, 1_000_000):
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            yield f"after {n:,} scenes: {peak:.0f} MB at most"


def start(folder: Path) -> Iterator[str]:
    torch = seconds(lambda: subprocess.run([sys.executable, "-c", "import torch"], check=True))
    yield f"import torch: {torch:.2f} s"
    muesli = "right(cereal, irrel); right(banana_chip, irrel); right(nut, irrel)"
    for name, facts in (("good", "left(apple, 1)"), ("bad", "left(apple, 1); left(nectarine, 1)")):
        file = folder / f"{name}.facts"
        file.write_text(f"left(tangerine, 2); {facts}; {muesli}")
        check = seconds(lambda file=file: run("check", file, "--rules", "breakfast_box"), 9)
        yield f"check of one {name} facts file: {check:.3f} s, 1/{torch / check:.1f} of that"


def run(*arguments: object) -> None:
    done = subprocess.run([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert done.returncode != 2, done.stderr


def main() -> None:
    # Memory comes first, as it reads the peak of the whole process.
    benchmarks = {each.__name__: each for each in (memory, recorded, growth, instances, start)}
    # As an installer does. Where Python may not write bytecode, each command would compile the source.
    for package in (logicad_rules, logicad_perception):
        compileall.compile_dir(package.__path__[0], quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or benchmarks:
            print(f"\n{name}")
            for line in benchmarks[name](Path(folder)):
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
