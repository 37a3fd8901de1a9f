"""The real Prover9 program as a prover."""

import math
import os
import shutil
import subprocess
import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from logicad_rules.errors import LogicadError
from logicad_rules.facts.scene import Scene
from logicad_rules.provers.prover9.input import entailment_input, query_input, section, theory_input
from logicad_rules.theory.claims import Claim, Links
from logicad_rules.theory.formulas import Formula
from logicad_rules.theory.theory import Theory

_PROVED, _EXHAUSTED = 0, 2
# Its exit codes for running out of memory, time, given clauses and kept clauses.
_LIMITS = (3, 4, 5, 6)
_QUIET = "clear(echo_input).\nclear(print_initial_clauses).\nclear(print_kept).\nclear(print_given).\n"


def find_program() -> str:
    named = os.environ.get("PROVER9")
    program = shutil.which(named or "prover9")
    if program is None:
        problem = (
            f"`PROVER9` names `{named}`, which is not a program" if named else "`prover9` is not on the PATH"
        )
        raise LogicadError(
            f"{problem}: download Prover9 (LADR) from https://www.cs.unm.edu/~mccune/prover9/, "
            "build it with `make all`, and set `PROVER9` to its `bin/prover9`"
        )
    return program


class Search(NamedTuple):
    # None if it stopped at a limit.
    proved: bool | None
    output: str = ""


def search(program: str, problem: str, seconds: float) -> Search:
    if seconds <= 0:
        return Search(None)
    try:
        done = subprocess.run(
            [program],
            input=f"{_QUIET}assign(max_seconds, {math.ceil(min(seconds, 1e6))}).\n{problem}",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=min(seconds, 1e6),
        )
    except subprocess.TimeoutExpired:
        return Search(None)
    except OSError as error:
        raise LogicadError(f"cannot run `{program}`: {error.strerror}") from None
    # It prints SEARCH FAILED for a time-out as well, so the words alone tell nothing.
    if done.returncode == _PROVED and "THEOREM PROVED" in done.stdout:
        return Search(True, done.stdout)
    if done.returncode == _EXHAUSTED and "SEARCH FAILED" in done.stdout:
        return Search(False)
    if done.returncode in _LIMITS:
        return Search(None)
    said = " ".join(done.stderr.split())[-200:]
    raise LogicadError(f"Prover9 failed with exit code {done.returncode}{said and ': '}{said}")


class Prover9:
    def __init__(self, program: str, deadline: float, claims: Sequence[Claim] = ()) -> None:
        self._program = program
        self._deadline = deadline
        self._claims = claims

    def given(self, claims: Iterable[Claim]) -> "Prover9":
        return Prover9(self._program, self._deadline, [*self._claims, *claims])

    def consistent(self) -> bool | None:
        return self._satisfiable(self._claims)

    def allows(self, formula: Formula) -> bool | None:
        claim = Claim(formula)
        return self._satisfiable([claim, *self._links.reach(claim.entries)])

    @cached_property
    def _links(self) -> Links[Claim]:
        return Links(self._claims)

    def _satisfiable(self, claims: Sequence[Claim]) -> bool | None:
        problem, lemmas = query_input(claims)
        refuted = self._proves(problem)
        if refuted is not False:
            return None if refuted is None else False
        # Where the lemmas leave a comparison open, finding no proof may only mean that arithmetic is missing.
        if lemmas.sampled is None or (
            lemmas.sampled and self._proves(problem + section("Samples", lemmas.sampled)) is not False
        ):
            return None
        return True

    def _proves(self, problem: str) -> bool | None:
        return search(self._program, problem, self._deadline - time.monotonic()).proved


def proof_of(theory: Theory, scene: Scene, seconds: float, *, is_normal: bool) -> str | None:
    """The problem, then Prover9's proof that the scene is normal or anomalous. None if it finds none."""
    problem = entailment_input(theory, scene) if is_normal else theory_input(theory, scene)
    proved, output = search(find_program(), problem, seconds)
    return f"{problem}\n{output}" if proved else None
