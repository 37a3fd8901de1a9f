from itertools import product
from random import Random

from logicad_rules.language.declarations import NUMBER, TRUTH
from logicad_rules.language.numbers import INFINITY
from logicad_rules.provers.z3 import counting
from logicad_rules.provers.z3.nearest import holds
from logicad_rules.provers.z3.session import satisfiable
from logicad_rules.theory.formulas import Entry, at_least, equals, negate, within


def test_sums_and_their_lemmas_mean_what_counting_does(monkeypatch):
    monkeypatch.setattr(counting, "_FEW_OPERANDS", 0)
    count, first, second = Entry("n", (), NUMBER), Entry("p", (), TRUTH), Entry("q", (), TRUTH)
    ranges = [(0, 0), (0, 2), (1, 1), (1, 3), (2, 2), (2, INFINITY)]
    atoms = [*(within(count, *ends) for ends in ranges), equals(first, 1), equals(second, 1)]
    atoms += [negate(atom) for atom in atoms]
    random = Random(0)
    formulas = [at_least(random.randint(1, 3), random.sample(atoms, 4)) for _ in range(15)]
    for formula in (*formulas, at_least(1, [equals(first, 1), equals(second, 0)])):
        for values in product(range(5), range(2), range(2)):
            scene = dict(zip((count, first, second), values, strict=True))
            true = formula if holds(formula, scene) else negate(formula)
            script = counting.CountingSmt().script([true], {e: (v, v) for e, v in scene.items()})
            assert satisfiable(script, 10, linear=True), (formula, scene)
