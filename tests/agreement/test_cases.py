"""Agreement means little unless the cases are varied, and the evaluator is the engine's stranger."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.agreement.text import rule_text

pytestmark = pytest.mark.slow

IN_RULES = [
    *(
        "synonym",
        "default false",
        "default 0",
        "default 1",
        r"closed \{\w",
        r"closed \{\}",
        r"real\) functional",
    ),
    *(r"predicate \w+\n", r"predicate \w+\(\w+, \w+, \w+\)", r"\w\(\w+\(", "irrel", r"\d\.\.", r"in \{"),
    *(" not ", " and ", " or ", " -> ", " <-> ", " = ", " != ", " < ", " <= ", " > ", " >= "),
    *(
        "forall",
        "exists",
        "exactly",
        "at_least",
        "at_most",
        r"sum\(",
        r"abs\(",
        r" \+ ",
        " - ",
        r"\) \* \D",
        r" / \D",
    ),
    *(
        "bulk",
        "grid",
        "follows",
        "allow foreign",
        r"count\(",
        r"count_in\(",
        r"kind\(",
        r"center_x\(",
        r"gap\(",
    ),
    *("washer", "yellow", "äpfel", r"\ball\b", r"\bv\b", "order"),
]
IN_FACTS = [
    "nothing",
    "not ",
    r"not \(",
    " OR ",
    " and ",
    "irrel",
    r" \.\. ",
    "Washers",
    "ÄPFEL",
    "Dried Fruit",
    "wasp",
]


def test_every_construct_is_generated(corpus):
    rules = "".join(rule_text(case.file) for case in corpus)
    facts = "\n".join(fact for case in corpus for fact in case.facts)
    assert [pattern for pattern in IN_RULES if not re.search(pattern, rules)] == []
    assert [pattern for pattern in IN_FACTS if not re.search(pattern, facts)] == []


def test_every_outcome_is_common(drawn, corpus):
    seen = Counter(case.expected or "contradictory rules" for case in drawn)
    for case in corpus:
        oracle, violations = case.oracle(), case.result.violations
        traits = {
            "contradictory facts": not oracle.facts,
            "unreadable line": not oracle.complete,
            "readings": any(len(piece) > 1 for piece in oracle.pieces),
            "recount": bool(oracle.recounted),
            "unknown word": any(
                "wasp" in e.arguments or "zürich" in e.arguments for e in oracle.worlds.values
            ),
            "joint violation": any(len(violation.rules) > 1 for violation in violations),
            "explanation of several facts": any(len(violation.facts) > 1 for violation in violations),
        }
        seen.update({trait: int(present) for trait, present in traits.items()})
    print(f"{len(drawn)} cases, {len({rule_text(case.file) for case in drawn})} rule files: {dict(seen)}")
    assert min(seen[verdict] for verdict in ("normal", "anomalous", "unknown")) >= 0.15 * len(drawn)
    assert min(seen.values()) >= 0.01 * len(drawn), seen


def test_the_evaluator_imports_nothing_of_the_engine():
    modules = "tests.agreement.oracle, tests.agreement.rule_files, tests.agreement.scenes"
    script = f"import sys, {modules}; sys.exit('logicad_rules' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2]).returncode == 0
