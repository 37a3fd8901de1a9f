"""The time of `lint`, `test` and `diff` as commands, and of drawing scenes with the health checks on.

python -m benchmarks.analysis
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hypothesis import given, settings
from hypothesis.errors import FailedHealthCheck

import logicad_rules
from logicad_rules.engine.loading import bundled
from logicad_rules.strategies import anomalous_scenes, normal_scenes, scenes
from tests.analysis.kits import kit
from tests.analysis.mutants import mutants

DRAWS = 100


def command(*arguments: object) -> str:
    started = time.perf_counter()
    run = subprocess.run([sys.executable, "-m", "logicad_rules", *map(str, arguments)], capture_output=True)
    seconds = time.perf_counter() - started
    return f"{seconds:.2f}" + (f" (exit {run.returncode})" if run.returncode > 1 else "")


def verbs(name: str, path: Path) -> None:
    """`diff` is against the same file with one number in its rules changed."""
    changed = path.with_name("changed.logic")
    changed.write_text(next(mutants(logicad_rules.load(path))).text, encoding="utf-8")
    times = command("lint", path), command("test", "--skip-photos", path), command("diff", path, changed)
    print(f"{name:32}" + "".join(f"{each:>12}" for each in times))


def drawing(rules: logicad_rules.Rules, strategy) -> str:
    """Milliseconds a scene, and how many of them differ."""
    drawn = []

    @settings(settings.get_profile("default"), max_examples=DRAWS, database=None, derandomize=True)
    @given(strategy(rules))
    def draw(scene: str) -> None:
        drawn.append(scene)

    started = time.perf_counter()
    try:
        draw()
    except FailedHealthCheck:
        return "unhealthy"
    return f"{1000 * (time.perf_counter() - started) / len(drawn):.1f} ({len(set(drawn))})"


def main() -> None:
    print(f"{'seconds a command':32}{'lint':>12}{'test':>12}{'diff':>12}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(bundled()["breakfast_box"].parent, folder, dirs_exist_ok=True)
        for name in bundled():
            if any(rule.formula for rule in logicad_rules.load(name).file.rules):
                verbs(name, folder / f"{name}.logic")
        for name, text in (
            ("kit, 1,000 separate rules", kit(1000)),
            ("kit, 1,000 linked rules", kit(1000, linked=True)),
        ):
            (folder / "kit.logic").write_text(text, encoding="utf-8")
            verbs(name, folder / "kit.logic")

    print(f"\n{f'ms a scene (distinct of {DRAWS})':32}{'scenes':>14}{'normal':>14}{'anomalous':>14}")
    files = {name: logicad_rules.load(name) for name in bundled()}
    files["kit, 100 separate parts"] = logicad_rules.loads(kit(100))
    files["kit, 100 linked parts"] = logicad_rules.loads(kit(200, linked=True))
    for name, rules in files.items():
        if any(rule.formula for rule in rules.file.rules):
            cells = (drawing(rules, each) for each in (scenes, normal_scenes, anomalous_scenes))
            print(f"{name:32}" + "".join(f"{cell:>14}" for cell in cells))


if __name__ == "__main__":
    main()
