"""The smallest repair of an anomalous product, and the observation that would settle `unknown`."""

from functools import partial
from random import Random

import pytest

from tests.agreement.cases import check_each, having
from tests.agreement.scenes import statement
from tests.agreement.text import fact_text

pytestmark = pytest.mark.slow

PLACES = ("center_x", "top_edge", "gap")


def test_a_repair_gives_normal_with_the_fewest_changes(corpus):
    def claim(case):
        repair = case.check(repair=True).repair
        if not case.oracle().complete:
            assert repair is None
            return
        assert case.rules.check(repair.facts).verdict == "normal", repair
        lines = case.read(repair.facts)
        oracle = case.oracle(also=lines)
        repaired = oracle.scene(lines)
        good = bool(repaired) and repaired & oracle.good == repaired
        assert good, repair
        distance = partial(oracle.worlds.distance, oracle.facts)
        changes, held = distance(repaired), []
        if changes != distance(oracle.good):
            # A place that is not at fault stays, though moving its part might take fewer changes.
            for entry in oracle.worlds.values:
                if entry.predicate in PLACES and distance(repaired, [*held, entry]) == changes:
                    held.append(entry)
        assert changes == distance(oracle.good, held), repair

    check_each(having("anomalous", corpus), claim)


def test_observing_what_is_asked_for_settles_the_verdict(corpus):
    def claim(case):
        oracle = case.oracle()
        if not oracle.complete or not oracle.facts:
            return False
        asked = {_name(entry): entry for entry in oracle.worlds.values if _name(entry) in case.result.observe}
        assert set(asked) == set(case.result.observe)

        # No values of the entries asked for go with both a good and a bad world.
        passing = oracle.facts & oracle.good
        for entry in oracle.worlds.values.keys() - asked.values():
            passing = oracle.worlds.freed(passing, entry)
        settled = not passing & oracle.facts & ~oracle.good
        assert settled, case.result.observe

        world = oracle.worlds.pick(oracle.facts, Random(str(case)).choice)
        here = oracle.worlds.only(world)
        shown = [entry for entry in asked.values() if here & oracle.meaning.defined(entry)]
        seen = [statement(entry, world[entry]) for entry in shown]
        # A stated value ends a default and may be a recount, so it can do more than narrow the scene.
        after = oracle.scene([*case.lines, *seen])
        narrowed = oracle.facts & oracle.worlds.only({entry: world[entry] for entry in shown})
        if not after or after & narrowed != after:
            return False
        assert case.rules.check([*case.facts, *map(fact_text, seen)]).verdict != "unknown", seen
        return True

    assert any(check_each(having("unknown", corpus), claim))


def _name(entry):
    return fact_text(statement(entry, True))
