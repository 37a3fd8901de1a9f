"""Every bundled rule set, held to what the analysis offers users."""

from random import Random

import pytest

from logicad_rules import LoadError, load, loads
from logicad_rules.analysis.diff.compare import Witness, diff
from logicad_rules.analysis.sampling import Sampler
from logicad_rules.engine.loading import bundled
from tests.analysis.mutants import mutants
from tests.analysis.samples import SECONDS

pytestmark = pytest.mark.parametrize("name", bundled())


def test_it_lints_clean(cli, name):
    assert cli("lint", name)[:2] == (0, f"{name}: clean\n")


def test_it_has_examples_and_properties_that_pass(cli, name):
    run = cli("test", name, "--skip-photos")
    assert run.code == 0, run.out
    assert "passed     example" in run.out
    assert "proved     property" in run.out


@pytest.mark.slow
def test_diff_flags_every_mutant_that_is_not_equivalent(name):
    rules = load(name)
    sampler, random = Sampler(rules), Random(0)
    scenes = {sampler.any(random.randrange) for _ in range(25)}
    passing = {scene for scene in scenes if rules.check(scene).verdict == "normal"}
    flagged = 0
    for mutant in mutants(rules):
        try:
            changed = loads(mutant.text, rules.file.path)
        except LoadError:
            continue
        difference = diff(rules, changed, SECONDS)
        for witness, passes, rejects in (
            (difference.looser, changed, rules),
            (difference.stricter, rules, changed),
        ):
            if witness is None:
                # Drawn scenes are a second opinion on the proof.
                suspects = scenes - passing if passes is changed else passing
                assert all((changed.check(s).verdict == "normal") == (s in passing) for s in suspects), (
                    mutant[:2]
                )
            else:
                assert isinstance(witness, Witness), mutant[:2]
                assert passes.check(witness.facts).verdict == "normal", mutant[:2]
                assert rejects.check(witness.facts).verdict != "normal", mutant[:2]
        flagged += not difference.same
    assert flagged
