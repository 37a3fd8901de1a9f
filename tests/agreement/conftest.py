import os
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings

from tests.agreement.cases import cases

CASES = int(os.environ.get("LOGICAD_CASES", 1000))
SEED = int(os.environ.get("LOGICAD_SEED", 0))


@pytest.fixture(scope="session")
def drawn():
    """Distinct cases. All tests share them, since drawing one takes longer than most checks of it."""
    found = {}
    for batch in count():

        @seed(f"{SEED} {batch}")
        @settings(
            max_examples=20,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(cases())
        def draw(some):
            found.update({str(case): case for case in some})

        draw()
        if len(found) >= CASES:
            return list(found.values())[:CASES]


@pytest.fixture(scope="session")
def corpus(drawn):
    """The cases whose rules do not contradict each other."""
    return [case for case in drawn if case.expected]
