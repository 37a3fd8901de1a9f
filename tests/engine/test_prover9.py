import subprocess

import pytest

from logicad_rules import load, loads
from logicad_rules.engine.loading import bundled

pytestmark = pytest.mark.slow

GOOD = "left(mandarin, 2); left(apple, 1); right(cereal, irrel); right(banana_chip, irrel); right(nut, irrel)"


def proves(program, problem):
    code = subprocess.run([program], input=problem.encode(), capture_output=True, timeout=60).returncode
    assert code in (0, 2)
    return code == 0


def test_the_input_has_its_sections(cli, tmp_path):
    (facts := tmp_path / "box.facts").write_text(GOOD)
    run = cli("compile", "breakfast_box", "--facts", facts)
    titles = ("% Σ_norm", "% Σ_na", "% Σ_fa", "% Σ_dca", "% Defaults", "% The goal")
    places = [run.out.index(title) for title in titles]
    assert run.code == 0 and places == sorted(places)
    assert "left(tangerine, 2) # label(two_tangerines)." in run.out
    assert "formulas(goals)" not in cli("compile", "breakfast_box").out


def test_every_bundled_rule_set_compiles_and_its_examples_get_their_verdicts(prover9):
    for rules in map(load, bundled()):
        for example in rules.file.examples:
            if example.facts:
                expected = rules.check(example.facts)
                result = rules.check(example.facts, prover="prover9")
                assert (result.verdict, result.violations) == (expected.verdict, expected.violations)
                if example.verdict != "unknown":
                    assert proves(prover9, rules.compile(example.facts)) == (example.verdict == "anomalous")


def test_names_that_prover9_would_misread(prover9):
    rules = loads("""
        sort thing: washer, bolt, äpfel, apfel, all, v, 螺丝, has, _x
        predicate has(thing) default false
        predicate op(thing, number) functional default 0
        rule label "100% sure": has(washer) and has(äpfel) and has(all) and has(螺丝) and has(v) and has(_x)
        rule if: not has(bolt) and not has(apfel) and not has(has) and op(v, 0)""")
    good = "has(washer); has(äpfel); has(all); has(螺丝); has(v); has(_x)"
    assert rules.check(good, prover="prover9").verdict == "normal"
    assert not proves(prover9, rules.compile(good))
    assert proves(prover9, rules.compile(good.replace("ä", "a")))


def test_a_redundant_rule_does_not_crash_prover9(prover9):
    rules = loads("""
        predicate a predicate b predicate c predicate d
        rule odd: ((not a or a) and (c or d or a)) or (not b and (b or a)) or d or a or c
    """)
    assert not proves(prover9, rules.compile("a"))


def test_counts_under_two_synonyms_stay_apart(prover9):
    facts = GOOD + "; left(orange, 0) or left(orange, 1)"
    assert not proves(prover9, load("breakfast_box").compile(facts))


def test_a_proof_is_saved(cli, tmp_path, prover9):
    (tmp_path / "good.facts").write_text(GOOD)
    (tmp_path / "bad.facts").write_text(GOOD + "; left(bug, 1)")
    run = cli(
        "check", tmp_path, "--rules", "breakfast_box", "--prover", "prover9", "--proofs", tmp_path / "proofs"
    )
    bad, good = (path.read_text() for path in sorted((tmp_path / "proofs").iterdir()))
    assert run.code == 1
    assert "THEOREM PROVED" in good and "left(bug,0) # label(closed_left)" in bad


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("echo SEARCH FAILED; exit 4", 3),
        ("exec sleep 30", 3),
        ("echo SEARCH FAILED; exit 2", 3),
        ("echo THEOREM PROVED", 3),
        ("exit 0", 2),
        ("exit 2", 2),
        ("kill -SEGV $$", 2),
    ],
)
def test_a_time_out_or_a_crash_is_never_normal(cli, tmp_path, monkeypatch, script, code):
    (program := tmp_path / "prover9").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PROVER9", str(program))
    (facts := tmp_path / "good.facts").write_text(GOOD)
    assert cli("check", facts, "--rules", "breakfast_box", "--prover", "prover9", "--timeout", 1).code == code


def test_a_missing_program_says_how_to_get_it(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("PROVER9", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    run = cli("check", "box.facts", "--rules", "breakfast_box", "--prover", "prover9")
    assert run.code == 2 and "download Prover9" in run.err
