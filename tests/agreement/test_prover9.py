"""The real Prover9 never contradicts the evaluator. Each query is a process, so it sees some cases only."""

import subprocess

import pytest

from tests.agreement.cases import check_each

pytestmark = pytest.mark.slow

PROVED, EXHAUSTED, OUT_OF_TIME = 0, 2, 4


def test_prover9_gives_the_same_verdict_and_explanations_or_unknown(corpus, prover9):
    def claim(case):
        result = case.check(prover="prover9", timeout=5)
        assert result.verdict in (case.expected, "unknown")
        oracle = case.oracle()
        for each in result.violations:
            assert not oracle.excerpt(case.read(each.facts)) & oracle.allowed(each.rules)
        # Prover9 may fail to show that a fact can be spared, where that takes arithmetic on open values.
        return (result.verdict, result.violations) == (case.expected, case.result.violations)

    agreed = check_each(corpus[::4], claim)
    decided = [same for same, case in zip(agreed, corpus[::4], strict=True) if case.expected != "unknown"]
    print(f"Prover9 decided {sum(decided)} of {len(decided)}")
    assert sum(decided) >= 0.97 * len(decided)


def test_compiled_input_is_proved_only_when_the_rules_refute_the_facts(corpus, prover9):
    def run(text):
        done = subprocess.run([prover9, "-t", "2"], input=text, capture_output=True, encoding="utf-8")
        assert done.returncode in (PROVED, EXHAUSTED, OUT_OF_TIME), done.stderr
        return done.returncode == PROVED

    def claim(case):
        oracle = case.oracle()
        refuted, proved = not oracle.facts & oracle.good, run(case.rules.compile(case.facts))
        assert refuted or not proved
        return proved if refuted else None

    def without_facts(case):
        assert not run(case.rules.compile())

    proofs = [proved for proved in check_each(corpus[1::4], claim) if proved is not None]
    print(f"Prover9 proved {sum(proofs)} of {len(proofs)}")
    assert sum(proofs) >= 0.95 * len(proofs)
    check_each(corpus[::20], without_facts)
