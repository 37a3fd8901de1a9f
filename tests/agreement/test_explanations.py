"""Explanations are refuted and minimal, by the evaluator's search of every subset of the facts."""

from collections import defaultdict

import pytest

from tests.agreement.cases import check_each, having

pytestmark = pytest.mark.slow


def test_each_explanation_is_refuted_and_minimal(corpus):
    def claim(case):
        oracle = case.oracle()
        assert case.result.violations
        for violation in case.result.violations:
            worlds = oracle.excerpt(case.read(violation.facts))
            assert not worlds & oracle.allowed(violation.rules), f"not refuted: {violation}"
            minimal = worlds in oracle.explanations(violation.rules)
            assert minimal, f"not minimal: {violation}"

    check_each(having("anomalous", corpus), claim)


def test_rules_are_named_together_only_when_each_is_needed(corpus):
    def claim(case):
        oracle = case.oracle()
        for violation in case.result.violations:
            for spared in violation.rules:
                needed = bool(oracle.facts & oracle.allowed(set(violation.rules) - {spared}))
                assert needed, f"`{spared}` is not needed: {violation}"

    check_each(having("anomalous", corpus), claim)


def test_asking_for_more_lists_exactly_the_minimal_explanations(corpus):
    def claim(case):
        oracle, result = case.oracle(), case.check(explanations=50)
        listed = defaultdict(set)
        for violation in result.violations:
            listed[violation.rules].add(oracle.excerpt(case.read(violation.facts)))
        assert not result.truncated
        assert len(set(result.violations)) == len(result.violations)
        for rules, found in listed.items():
            missing, extra = len(oracle.explanations(rules) - found), len(found - oracle.explanations(rules))
            assert missing == extra == 0, result.violations
        few = case.check(explanations=2)
        assert set(few.violations) <= set(result.violations)
        assert few.truncated == (len(few.violations) < len(result.violations))
        return len(result.violations) > len(case.result.violations)

    assert any(check_each(having("anomalous", corpus), claim))
