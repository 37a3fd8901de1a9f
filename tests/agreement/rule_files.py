"""Rules that use every construct, in the shapes for which `worlds` is exact."""

from dataclasses import replace
from fractions import Fraction
from functools import reduce

from tests.agreement.oracle import Oracle
from tests.agreement.syntax import (
    IRREL,
    NUMBER,
    REAL,
    Apply,
    Arithmetic,
    Compare,
    Connective,
    HasValue,
    Not,
    Quantified,
    Sort,
    Sum,
    Unary,
    Within,
)
from tests.agreement.vocabularies import vocabulary
from tests.agreement.worlds import MARKS, NEVER_NEGATIVE, STEP, TOP

COMPARISONS = ["=", "<=", ">=", "<", ">", "!="]
COUNTS = [Fraction(n) for n in (1, 2, 0, 1, TOP)]
LIMITS = [*COUNTS, Fraction(3, 2)]


def rule_file(dice):
    """Most rules that would contradict the earlier ones, or add nothing to them, are drawn again."""
    file = vocabulary(dice)
    oracle, formulas, rules = Oracle(file), Formulas(dice, file), {}
    good = oracle.good
    for name in ["first", "zwölf", "third", "u"][: dice.pick([2, 3, 1, 4])]:
        for _ in range(1 if dice.one_in(12) else 6):
            rules[name] = formulas.formula(dice.pick([1, 0, 2, 1, 3]), {})
            still_good = good & oracle.meaning.truth(rules[name], {}).true
            if still_good not in (0, good):
                break
        good = still_good
    return replace(file, rules=rules)


class Formulas:
    """`bound` gives the constants that each variable in scope ranges over."""

    def __init__(self, dice, file):
        self.dice = dice
        self.file = file

    def formula(self, depth, bound):
        dice = self.dice
        match dice.pick(["connective", "connective", "quantifier", "quantifier", "not"]) if depth else None:
            case "connective":
                operator = dice.pick(["or", "and", "->", "<->"])
                return Connective(operator, self.formula(depth - 1, bound), self.formula(depth - 1, bound))
            case "not":
                return Not(self.formula(depth - 1, bound))
            case "quantifier":
                quantifier = dice.pick(["forall", "forall", "exists", "exactly", "at_least", "at_most"])
                count = None if quantifier in ("forall", "exists") else dice.pick([1, 2, 1, 0])
                variable, sort, inner = self._binding(dice.pick(self.file.predicates.values()), bound)
                return Quantified(quantifier, count, variable, sort, self.formula(depth - 1, inner))
        return self._atom(bound)

    def _binding(self, predicate, bound):
        sort = self.dice.pick(predicate.places or self.file.sorts)
        if self.dice.one_in(4):
            sort = Sort(None, self.dice.some(sort.members, 2))
        variable = f"x{len(bound)}"
        return variable, sort, bound | {variable: set(sort.members)}

    def _atom(self, bound):
        dice = self.dice
        if dice.one_in(40):
            return dice.pick([True, False])
        if bound and dice.one_in(12):
            return self._same(dice.pick(self.file.sorts), bound)
        if self.file.compared and dice.one_in(5):
            return self._difference()
        predicates = self.file.predicates.values()
        fitting = [p for p in predicates if any(self._variables(sort, bound) for sort in p.places)]
        predicate = dice.pick(fitting or predicates)
        entry = self._apply(predicate, bound)
        if predicate.value is None:
            return entry
        if isinstance(predicate.value, Sort):
            other = self._argument(predicate.value, bound)
            return dice.pick(
                [HasValue(entry, other), Compare("=", entry, other), Compare("!=", other, entry)]
            )
        if dice.one_in(4):
            return self._guarded(entry, bound)
        return self._real(entry) if predicate.value == REAL else self._count(entry, bound)

    def _same(self, sort, bound):
        return Compare(self.dice.pick(["=", "!="]), self._argument(sort, bound), self._argument(sort, bound))

    def _variables(self, sort, bound):
        return [variable for variable, members in bound.items() if members <= set(sort.members)]

    def _apply(self, predicate, bound, nest=True):
        return Apply(predicate.name, tuple(self._argument(sort, bound, nest) for sort in predicate.places))

    def _argument(self, sort, bound, nest=True):
        dice, file = self.dice, self.file
        valued = [predicate for predicate in file.predicates.values() if predicate.value == sort]
        if nest and valued and dice.one_in(3):
            return self._apply(dice.pick(valued), bound, nest=dice.one_in(4))
        if (variables := self._variables(sort, bound)) and not dice.one_in(5):
            return dice.pick(variables)
        words = [
            word for word, names in file.synonyms.items() if len(names) == 1 and names[0] in sort.members
        ]
        return dice.pick([*sort.members, *sort.members, *words])

    def _of_sort(self, *sorts):
        return self.dice.pick(p for p in self.file.predicates.values() if p.value in sorts)

    def _limited(self, term, limits):
        dice = self.dice
        if dice.one_in(4):
            return Within(term, *sorted([dice.pick(limits), dice.pick(limits)]))
        sides = term, dice.pick(limits)
        return Compare(dice.pick(COMPARISONS), *(sides[::-1] if dice.one_in(4) else sides))

    def _count(self, entry, bound):
        dice = self.dice
        match dice.pick(["value", "value", "limit", "limit", "irrel", "+", "+", "*", "sum", "sum", "half"]):
            case "value":
                return HasValue(entry, dice.pick(COUNTS))
            case "irrel":
                return HasValue(entry, IRREL)
            case "half":
                return self._limited(Arithmetic("/", entry, Fraction(2)), [count / 2 for count in COUNTS])
            case "+" | "*" as operator:
                other = Fraction(2) if dice.one_in(6) else self._apply(self._of_sort(NUMBER), bound)
                return self._limited(Arithmetic(operator, entry, other), LIMITS)
            case "sum":
                predicate = self.file.predicates[entry.predicate]
                variable, sort, inner = self._binding(predicate, bound)
                return self._limited(Sum(variable, sort, self._apply(predicate, inner)), LIMITS)
        return self._limited(entry, LIMITS)

    def _real(self, entry):
        match self.dice.pick(["limit", "limit", "value", "abs", "-", "*"]):
            case "value":
                return HasValue(entry, self.dice.pick(self._marks(entry)))
            case "abs":
                return self._limited(Unary("abs", Arithmetic("-", entry, STEP)), [STEP, Fraction(0)])
            case "-":
                return self._limited(Unary("-", entry), [-mark for mark in MARKS])
            case "*":
                return self._limited(Arithmetic("*", Fraction(3), entry), [3 * mark for mark in MARKS])
        return self._limited(entry, MARKS)

    def _marks(self, entry):
        return [mark for mark in MARKS if mark >= 0 or entry.predicate not in NEVER_NEGATIVE]

    def _difference(self):
        left, right = (Apply(*entry) for entry in self.file.compared)
        step = STEP if self.file.predicates[left.predicate].value == REAL else Fraction(1)
        match self.dice.pick(["-", "abs", "plain"]):
            case "-":
                return self._limited(Arithmetic("-", left, right), [-step, Fraction(0), step])
            case "abs":
                return self._limited(Unary("abs", Arithmetic("-", left, right)), [Fraction(0), step])
        return Compare(self.dice.pick(COMPARISONS), left, right)

    def _guarded(self, entry, bound):
        """Any arithmetic at all, where its operands have listed values."""
        dice = self.dice
        operands = list(dict.fromkeys([entry, self._apply(self._of_sort(NUMBER, REAL), bound)]))

        def term(depth):
            match dice.pick(["/", "/", "-", "-", "+", "*", "unary"]) if depth else None:
                case None:
                    return dice.pick([*LIMITS, STEP]) if dice.one_in(4) else dice.pick(operands)
                case "unary":
                    return Unary(dice.pick(["abs", "-"]), term(depth - 1))
                case operator:
                    return Arithmetic(operator, term(depth - 1), term(dice.pick(range(depth))))

        claim = Compare(dice.pick(COMPARISONS), term(dice.pick([1, 2])), term(0))
        guard = reduce(lambda left, right: Connective("and", left, right), map(self._guard, operands))
        return Connective(dice.pick(["and", "and", "->"]), guard, Not(claim) if dice.one_in(3) else claim)

    def _guard(self, entry):
        if self.file.predicates[entry.predicate].value == NUMBER:
            return Compare("<=", entry, Fraction(TOP))
        return Connective("or", *(HasValue(entry, mark) for mark in self.dice.some(self._marks(entry), 2)))
