"""SMT-LIB text in which counting is arithmetic.

Z3 reasons about `at-least` case by case, and so cannot see in any useful time that 140 filled cells
are 139 or more, or hold 140 pins. As sums, both take one step.
"""

from collections import defaultdict

from logicad_rules.language.declarations import NUMBER, TRUTH
from logicad_rules.language.numbers import INFINITY, Bound
from logicad_rules.provers.z3.smt import Smt
from logicad_rules.theory.formulas import AtLeast, Entry, Formula, Not, Or, Within

# Up to here, going through the cases is quicker.
_FEW_OPERANDS = 8


class CountingSmt(Smt):
    def __init__(self) -> None:
        super().__init__()
        self._lemmas: dict[str, None] = {}
        self._steps: dict[Entry, dict[Bound, str]] = defaultdict(dict)

    def assertion(self, formula: Formula) -> str:
        assertion = super().assertion(formula)
        lemmas, self._lemmas = self._lemmas, {}
        return assertion + "".join(f"(assert {lemma})" for lemma in lemmas)

    def formula(self, formula: Formula) -> str:
        match formula:
            case AtLeast(count, operands) if len(operands) > _FEW_OPERANDS:
                return f"(<= {count} (+ {' '.join(map(self._one_if, operands))}))"
            case Or(operands) if len(operands) > _FEW_OPERANDS and all(map(_is_relation, operands)):
                # It is one half of `exactly 1`.
                return self.formula(AtLeast(1, operands))
        return super().formula(formula)

    def _one_if(self, formula: Formula) -> str:
        """Formulas about one entry share their terms, or the solver would not see how they are related."""
        match formula:
            case Not(operand):
                return f"(- 1 {self._one_if(operand)})"
            case Within(Entry() as entry, low, high) if entry.sort in (NUMBER, TRUTH):
                return f"(- {self._one_from(entry, low)} {self._one_from(entry, high + 1)})"
        return f"(ite {self.formula(formula)} 1 0)"

    def _one_from(self, entry: Entry, least: Bound) -> str:
        """1 if the entry is at least so much, and else 0. The lemmas are true of any count."""
        if least <= 0 or least > entry.sort.high or least == INFINITY:
            return "1" if least <= 0 else "0"
        count = self.term(entry)
        if entry.sort is TRUTH:
            return count
        steps = self._steps[entry]
        one = steps[least] = f"(ite (<= {least} {count}) 1 0)"
        lemmas = [
            f"(<= 0 {' '.join(steps[each] for each in sorted(steps, reverse=True))} 1)",
            f"(<= (* {least} {one}) {count})",
            f"(=> (<= {count} {least}) (<= {count} (+ {least - 1} {one})))",
        ]
        self._lemmas.update(dict.fromkeys(lemmas))
        return one


def _is_relation(formula: Formula) -> bool:
    return isinstance(formula, Within) and isinstance(formula.term, Entry) and formula.term.sort is TRUTH
