"""The engine's verdicts are the evaluator's, and depend on nothing but the rules and the facts."""

from math import inf
from random import Random

import pytest

import logicad_rules
from logicad_rules.engine.components import Components
from logicad_rules.engine.verdict import judge
from logicad_rules.provers.z3 import session as z3_session
from logicad_rules.provers.z3.smt import Smt
from tests.agreement.cases import check_each, having
from tests.agreement.text import rule_text

pytestmark = pytest.mark.slow


class Z3Alone:
    """The default prover settles most queries by substitution. This one leaves them all to Z3."""

    def __init__(self, formulas=()):
        self.formulas = formulas

    def given(self, claims):
        return Z3Alone([*self.formulas, *(claim.formula for claim in claims)])

    def consistent(self):
        return self.allows(True)

    def allows(self, formula):
        smt = Smt()
        script = smt.script([*self.formulas, formula], {})
        return z3_session.satisfiable(script, 60, linear=smt.linear)


def judged_by_z3_alone(case):
    scene = case.rules.scene(case.facts)
    return judge(scene, Components().of(scene), Z3Alone(), inf)


def test_a_file_loads_unless_its_rules_contradict_each_other(drawn):
    def claim(case):
        assert (case.rules is None) == (case.expected is None)

    check_each(drawn, claim)


def test_verdict_and_violated_rules_are_the_evaluators(corpus):
    def claim(case):
        oracle, result = case.oracle(), case.result
        assert result.verdict == oracle.verdict
        assert bool(result.violations) == (oracle.verdict == "anomalous")
        assert {v.rules[0] for v in result.violations if len(v.rules) == 1} == oracle.violated
        assert bool(result.unreadable) != oracle.complete

    check_each(corpus, claim)


def test_z3_alone_gives_the_same_verdict_and_explanations(corpus):
    def claim(case):
        judgement = judged_by_z3_alone(case)
        assert judgement.verdict == case.expected
        explained = [(e.violation.rules, e.violation.facts) for e in judgement.explanations]
        assert explained == [(violation.rules, violation.facts) for violation in case.result.violations]

    check_each(corpus, claim)


def test_a_results_facts_say_what_the_scene_said(corpus):
    def claim(case):
        oracle, facts = case.oracle(), case.result.facts
        assert case.rules.check(facts).verdict == case.expected
        if oracle.complete:
            assert oracle.scene(case.read(facts)) == oracle.facts

    check_each(corpus, claim)


def test_order_of_facts_and_earlier_checks_change_nothing(corpus):
    def outcome(result):
        return result.verdict, result.violations, result.score, set(result.observe)

    def claim(case):
        shuffled = Random(str(case)).sample(case.facts, len(case.facts))
        if shuffled == case.facts:
            shuffled.reverse()
        assert outcome(case.rules.check("; ".join(shuffled))) == outcome(case.result)

    def against_a_fresh_load(case):
        """Scenes that lack one fact share most of their components with each other."""
        for facts in (
            case.facts,
            *(case.facts[:n] + case.facts[n + 1 :] for n in range(len(case.facts))[:3]),
        ):
            fresh = logicad_rules.loads(rule_text(case.file))
            assert repr(fresh.check(facts, repair=True)) == repr(case.rules.check(facts, repair=True))

    check_each(corpus, claim)
    check_each(corpus[::6], against_a_fresh_load)


def test_adding_a_rule_never_turns_a_reject_into_a_pass(corpus):
    def claim(case):
        if len(case.file.rules) > 1:
            before = case.without_rule(next(iter(case.file.rules))).result.verdict
            assert before == "normal" or case.result.verdict != "normal"
            assert before != "anomalous" or case.result.verdict == "anomalous"

    check_each(corpus[::2], claim)


def test_scores_rank_the_verdicts(corpus):
    def scores(verdict):
        return [case.result.score for case in having(verdict, corpus)]

    assert max(scores("normal")) < min(scores("unknown"))
    assert max(scores("unknown")) < min(scores("anomalous"))
