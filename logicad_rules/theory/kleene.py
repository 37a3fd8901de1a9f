"""Strong Kleene logic, as pairs of two-valued formulas. Where neither is true, the value is undefined."""

from collections.abc import Sequence
from typing import NamedTuple

from logicad_rules.theory.formulas import Formula, Or, all_of, any_of, at_least, negate


class Truth(NamedTuple):
    holds: Formula
    fails: Formula


def atom(formula: Formula, defined: Formula) -> Truth:
    return Truth(all_of([defined, formula]), all_of([defined, negate(formula)]))


def negation(operand: Truth) -> Truth:
    return Truth(operand.fails, operand.holds)


def conjunction(*operands: Truth) -> Truth:
    return Truth(all_of(each.holds for each in operands), any_of(each.fails for each in operands))


def disjunction(*operands: Truth) -> Truth:
    return negation(conjunction(*map(negation, operands)))


def implication(condition: Truth, consequence: Truth) -> Truth:
    return Truth(unless(condition.fails, consequence.holds), all_of([condition.holds, consequence.fails]))


def unless(exemption: Formula, demand: Formula) -> Formula:
    """Their disjunction, which knows which of its operands are exemptions."""
    either = any_of([exemption, demand])
    if not isinstance(either, Or) or demand is False:
        return either
    demands = len(demand.operands) - demand.conditions if isinstance(demand, Or) else 1
    return Or(either.operands, len(either.operands) - demands)


def equivalence(left: Truth, right: Truth) -> Truth:
    return conjunction(implication(left, right), implication(right, left))


def quantify(quantifier: str, count: int, instances: Sequence[Truth]) -> Truth:
    match quantifier:
        case "forall":
            return conjunction(*instances)
        case "exists":
            return disjunction(*instances)
        case "at_least":
            too_many_fail = at_least(len(instances) - count + 1, (each.fails for each in instances))
            return Truth(at_least(count, (each.holds for each in instances)), too_many_fail)
        case "at_most":
            return negation(quantify("at_least", count + 1, instances))
    return conjunction(quantify("at_least", count, instances), quantify("at_most", count, instances))
