"""Plants one fault at a time in a copy of the engine, to see the random comparison catch it.

python -m benchmarks.planted_faults
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
# What each fault does, and the file, the text and its replacement.
FAULTS = {
    "no fault, which nothing may catch": ("engine/verdict.py", "if scene.gaps:", "if scene.gaps:"),
    "an unreadable line does not block a pass": ("engine/verdict.py", "if scene.gaps:", "if False:"),
    "rules are never refuted together": ("engine/verdict.py", "and len(rules) > 1 and", "and False and"),
    "defaults apply beside an unreadable line": ("facts/scene.py", "[] if gaps else [fact", "[fact"),
    "a recount is its largest count": ("facts/literals.py", "max(lows), sum(highs)", "max(lows), max(highs)"),
    "readings get no defaults": ("facts/combining.py", "if defaults and entry", "if False and entry"),
    "an explanation keeps a spare fact": (
        "engine/explain.py",
        "minimal(with_needed, first, claims)",
        "list(first)",
    ),
    "a component is known by its rules alone": (
        "engine/components.py",
        "for fact in facts])",
        "for fact in facts if fact.is_default])",
    ),
    "Z3's `at_least` is one short": ("provers/z3/smt.py", "at-least {count}", "at-least {count - 1}"),
    "Prover9's count is one over": (
        "provers/prover9/input.py",
        "count if holds else",
        "count + 1 if holds else",
    ),
}


def caught_by(file: str, before: str, after: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        for folder in ("logicad_rules", "tests", "benchmarks"):
            shutil.copytree(ROOT / folder, copy / folder)
        shutil.copy(ROOT / "pyproject.toml", copy)
        source = copy / "logicad_rules" / file
        text = source.read_text(encoding="utf-8")
        assert text.count(before) == 1, (file, before)
        source.write_text(text.replace(before, after), encoding="utf-8")
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-qx", "--tb=no", "tests/agreement"],
            cwd=copy,
            env=os.environ | {"PYTHONPATH": scratch},
            capture_output=True,
            text=True,
        )
    return next(iter(re.findall(r"^FAILED \S+::(\w+)", done.stdout, re.M)), "NOTHING")


if __name__ == "__main__":
    for fault, change in FAULTS.items():
        print(f"{fault:44}{caught_by(*change)}", flush=True)
