from itertools import combinations

import pytest
import z3

from logicad_rules.provers.z3.session import satisfiable

ONE = "(declare-const x Int)(assert (= x 1))"
TWO = "(declare-const x Real)(assert (= x 2))"


def pigeons(holes):
    """One pigeon too many, which takes any solver exponential time to see."""
    names = [f"p{n}" for n in range(holes + 1)]
    places = (f"(declare-const {name} Int)(assert (<= 1 {name} {holes}))" for name in names)
    return "".join([*places, *(f"(assert (not (= {a} {b})))" for a, b in combinations(names, 2))])


@pytest.mark.parametrize("linear", [True, False])
def test_a_time_out_holds_for_one_query_alone(linear):
    hosts = z3.get_param("timeout")
    assert satisfiable(pigeons(30), 0.001, linear=linear) is None
    assert z3.get_param("timeout") == hosts
    hosts_solver = z3.Solver(ctx=z3.Context())
    hosts_solver.from_string(pigeons(6))
    assert hosts_solver.check() == z3.unsat
    assert satisfiable(pigeons(6), 60, linear=linear) is False


def test_an_interrupted_query_leaves_nothing_behind(monkeypatch):
    def interrupt(solver):
        raise KeyboardInterrupt

    assert satisfiable(TWO, 60, linear=True)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(z3.Solver, "check", interrupt)
        satisfiable(ONE + "(assert false)", 60, linear=True)
    assert satisfiable(ONE, 60, linear=True)
    assert satisfiable(TWO, 60, linear=True)
