"""What the user's own rules have decided, and so what is left of a learned condition."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf

from logicad_rules import Rules
from logicad_rules.language.measures import SHIFTS
from logicad_rules.learning import terms as t
from logicad_rules.learning.findings import Condition
from logicad_rules.theory import formulas as f
from logicad_rules.theory.entries import count_of, defined
from logicad_rules.theory.evaluate import Range, simplify

LOW, HIGH = -1, 1
# Each measure of a term, with the sign of its effect on the term.
Signs = dict[t.Measured, int]


class UserRules:
    """Rules over instances are written out for `counts` of each part.

    `replaced` collects, for each of the user's rules, the learned limits that it stands in for.
    """

    def __init__(self, rules: Rules, learned: Collection[str], counts: Mapping[str, int]) -> None:
        self.names = [rule.name for rule in rules.file.rules if rule.name not in learned]
        self.replaced: dict[str, dict[str, None]] = defaultdict(dict)
        self._file = rules.file
        self._clauses = [each for each in rules.theory.up_to(counts).clauses if each.rule.name not in learned]
        self._entries = {_measured(entry): entry for each in self._clauses for entry in each.entries}

    def remainder(self, condition: Condition) -> list[Condition]:
        """Of a range, only the sides that a rule states are taken away."""
        when = condition.heading.when
        left: Sequence[t.Formula]
        match formula := condition.formula:
            case t.Range():
                left = self._unstated(formula, when)
            case t.ForAll(body=body, cases=cases):
                each = [self._unstated(replace(body, term=case), when) for case in cases]
                left = limits = [limit for own in each for limit in own]
                are_alike = all(each) and len({(limit.low, limit.high) for limit in limits}) == 1
                # The cases of a part are not all of its instances, so they cannot stand for the whole.
                if limits and (are_alike or formula.domain in self._file.parts):
                    low, high = max(limit.low for limit in limits), min(limit.high for limit in limits)
                    left = [replace(formula, body=t.Range(body.term, low, high))]
            case t.OneOf(term) | t.Not(term):
                left = [] if self._decides(term, when) else [formula]
            case t.Implies(given, then):
                left = [] if self._decides(then.term, (*when, given)) else [formula]
            case t.Same(term, other):
                kinds = self._entries[other].sort.constants if other in self._entries else ()
                is_decided = kinds and all(self._decides(term, (*when, t.OneOf(other, (k,)))) for k in kinds)
                left = [] if is_decided else [formula]
        return [condition._replace(formula=each) for each in left]

    def _unstated(self, limit: t.Range, when: Sequence[t.Guard]) -> list[t.Range]:
        own = dict(zip(limit.term.operands, (1, -1), strict=False))
        left = limit
        for rule, demand in self._demands(limit.term.operands[0], when):
            for signs, side in _sides(demand):
                for sign in (1, -1):
                    if _without_shifts(signs) == {each: sign * s for each, s in _without_shifts(own).items()}:
                        left = replace(left, low=-inf) if sign * side == LOW else replace(left, high=inf)
                        if limit.low != limit.high:
                            self.replaced[rule][str(limit)] = None
        floor = 0 if isinstance(limit.term, t.Measured) and limit.term.measure.startswith("count") else -inf
        return [left] if left.low > floor or left.high < inf else []

    def _decides(self, term: t.Measured, when: Sequence[t.Guard]) -> bool:
        """Whether a rule says what a kind must be, and not merely what it must not."""
        return any(
            not isinstance(demand, f.Not) and f.entries_of(demand) == (self._entries[term],)
            for _, demand in self._demands(term, when)
        )

    def _demands(self, measure: t.Measured, when: Sequence[t.Guard]) -> Iterator[tuple[str, f.Formula]]:
        """What each rule that speaks of the measure demands where `when` holds, but for being defined."""
        known: dict[f.Entry, Range] = {}
        for guard in when:
            if entry := self._entries.get(guard.term.operands[0]):
                if isinstance(guard, t.OneOf):
                    index = entry.sort.index.get(str(guard.options[0]), guard.options[0])
                    known[entry] = int(index), int(index)
                else:
                    known[entry] = int(guard.low), guard.high if guard.high == inf else int(guard.high)
        for instance in filter(None, map(self._file.instance, measure.arguments)):
            least, most = known.get(count_of(instance.part), (0, inf))
            known[count_of(instance.part)] = max(least, instance.number), most
        for clause in self._clauses:
            if self._entries.get(measure) in clause.entries:
                needs = {need for entry in clause.entries for need in f.conjuncts(defined(self._file, entry))}
                demands = f.all_of(each for each in f.conjuncts(clause.formula) if each not in needs)
                yield from ((clause.rule.name, each) for each in f.conjuncts(simplify(demands, known)))


def _measured(entry: f.Entry) -> t.Measured:
    return t.Measured(entry.predicate, entry.arguments)


def _without_shifts(signs: Signs) -> Signs:
    """A place is the same place, whether or not it moves with the scenery."""
    return {measure: sign for measure, sign in signs.items() if measure.measure not in SHIFTS}


def _sides(demand: f.Formula) -> Iterator[tuple[Signs, int]]:
    match demand:
        case f.Within(f.Abs(inner), _, high) if high < inf:
            yield from ((_signs(inner), side) for side in (LOW, HIGH))
        case f.Not(f.Within(f.Abs(inner), _, high)) if high == inf:
            yield from ((_signs(inner), side) for side in (LOW, HIGH))
        case f.Within(term, low, high) if not isinstance(term, f.Abs):
            least = term.sort.low if isinstance(term, f.Entry) else -inf
            yield from ((_signs(term), side) for side in [LOW] * (low > least) + [HIGH] * (high < inf))
        case f.Not(f.Within(term, low, high)) if not isinstance(term, f.Abs):
            least = term.sort.low if isinstance(term, f.Entry) else -inf
            # `area(p) > 0` says that the part is there, and is no limit.
            if (low <= least < high) or high == inf:
                yield _signs(term), HIGH if high == inf else LOW
        case f.Or(operands):
            # As in `count(p) = 2 or count(p) = 4`.
            first, *others = (list(_sides(each)) for each in operands)
            yield from (side for side in first if all(side in other for other in others))


def _signs(term: f.Term) -> Signs:
    match term:
        case f.Entry():
            return {_measured(term): 1}
        case f.Sum(terms):
            return {
                each: sign if k > 0 else -sign for k, inner in terms for each, sign in _signs(inner).items()
            }
        case f.Product(left, f.Reciprocal(right)):
            return _signs(left) | {each: -sign for each, sign in _signs(right).items()}
    return dict.fromkeys(map(_measured, f.entries_of(term)), 0)
