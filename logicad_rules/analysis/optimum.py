"""Values from Z3's optimiser. They are advice: a prover confirms whatever is made of them."""

import time
from collections.abc import Mapping
from functools import lru_cache

from logicad_rules.language.numbers import Number
from logicad_rules.provers.smt import Smt, numeral
from logicad_rules.theory.evaluate import Ranges
from logicad_rules.theory.formulas import Entry, Formula

_MOST_SECONDS = 2.0


def optimum(
    formula: Formula, known: Ranges, origin: Mapping[Entry, Number], deadline: float
) -> dict[Entry, Number] | None:
    """Values that leave the `origin` in the fewest entries, and then by the least in the whole ones.

    None if the optimiser gives up. With no origin, any values will do.
    """
    smt = Smt()
    script = smt.script([formula], known)
    sized = [(entry, name, numeral(origin[entry])) for entry, name in smt.names.items() if entry in origin]
    if sized and not smt.linear:
        return None
    script += "".join(f"(assert-soft (= {name} {start}))" for _, name, start in sized)
    steps = [f"(abs (- {name} {start}))" for e, name, start in sized if e.sort.whole and not e.sort.constants]
    script += f"(minimize (+ 0 {' '.join(steps)}))" if steps else ""
    seconds = min(_MOST_SECONDS, deadline - time.monotonic())
    found = (
        _solution(script, tuple(entry.sort.whole for entry in smt.names), seconds) if seconds > 0 else None
    )
    return dict(zip(smt.names, found, strict=True)) if found else None


# A script names no entry, so groups of the same shape share one answer.
@lru_cache(1024)
def _solution(script: str, whole: tuple[bool, ...], seconds: float) -> tuple[Number, ...] | None:
    import z3

    from logicad_rules.language.declarations import NUMBER, REAL
    from logicad_rules.provers.nearest import values
    from logicad_rules.provers.z3_session import context, milliseconds

    optimiser = z3.Optimize(ctx=context())
    optimiser.set(timeout=milliseconds(seconds))
    optimiser.from_string(script)
    if optimiser.check() != z3.sat:
        return None
    smt = Smt()
    for place, is_whole in enumerate(whole):
        smt.term(Entry(str(place), (), NUMBER if is_whole else REAL))
    found = values(optimiser.model(), smt)
    return tuple(found.values()) if found else None
