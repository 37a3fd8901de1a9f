"""A formula's syntax tree, to ground formulas. Names, arities and sorts are checked on the way."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import product
from typing import NamedTuple, TypeVar

from logicad_rules import limits
from logicad_rules.errors import LoadError
from logicad_rules.language.declarations import NUMBER, TRUTH, Predicate, Sort
from logicad_rules.language.diagnostics import Diagnostic, Span
from logicad_rules.language.measures import MEASURES
from logicad_rules.language.numbers import INFINITY, Number
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.scope import Mistake, Scope, wrong_sort
from logicad_rules.language.syntax import Call, Expression, Name, Numeral, Operation, Quantified
from logicad_rules.language.syntax_errors import DECIMAL_COMMA
from logicad_rules.language.words import normalise
from logicad_rules.theory import formulas as f
from logicad_rules.theory import kleene
from logicad_rules.theory.entries import NoSuchMeasure, defined, entry_of
from logicad_rules.theory.formulas import Entry, Formula, Term
from logicad_rules.theory.kleene import Truth

T = TypeVar("T")
R = TypeVar("R")

# Each bound variable, by its normalised name, with the constant that it stands for.
Bindings = Mapping[str, str]

_CONNECTIVES: dict[str, Callable[..., Truth]] = {
    "not": kleene.negation,
    "and": kleene.conjunction,
    "or": kleene.disjunction,
    "->": kleene.implication,
    "<->": kleene.equivalence,
}
_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=", "in")
_TOO_LARGE = 10**limits.DIGITS


class _Quantity(NamedTuple):
    term: Term
    defined: Formula
    # The most values that it multiplies together, through any brackets.
    factors: int = 1


class _Cases(NamedTuple):
    """A term whose value is a constant: when it is each one. A bare constant has no sort of its own."""

    when: Mapping[str, Formula]
    defined: Formula
    sort: Sort | None


class Grounder:
    def __init__(self, file: RuleFile, scope: Scope) -> None:
        self._file = file
        self._scope = scope
        self._budget = limits.GROUND_SIZE

    def spend(self, steps: int, span: Span) -> None:
        self._budget -= steps
        if self._budget < 0:
            message = f"written out in full, the rules are over the limit of {limits.GROUND_SIZE:,} terms"
            hint = "nested quantifiers multiply; range over fewer constants"
            raise LoadError([*self._scope.problems, Diagnostic(message, span, hint)])

    def instances(self, node: Expression, bindings: Bindings) -> Iterator[Truth]:
        """The formula, once for each member of the `forall`s that it starts with."""
        if isinstance(node, Quantified) and node.quantifier == "forall":
            for inner in self.bind(node, bindings):
                yield from self.instances(node.body, inner)
        else:
            yield self.formula(node, bindings)

    def bind(self, node: Quantified, bindings: Bindings) -> list[Bindings]:
        """The bindings inside a quantifier, one for each member of its domain."""
        if isinstance(node.domain, tuple):
            members: Sequence[str] = self._each(
                lambda name: self._constant(name, bindings, None), node.domain
            )
        elif normalise(node.domain.text) in ("number", "real"):
            hint = "range over a declared sort, a grid or a set such as `{a, b}`"
            raise Mistake(f"`{node.domain.text}` has no end", node.domain.span, hint)
        else:
            members = self._scope.sort(node.domain).constants
        self.spend(len(members), node.span)
        variable = normalise(node.variable.text)
        return [{**bindings, variable: member} for member in dict.fromkeys(members)]

    def formula(self, node: Expression, bindings: Bindings) -> Truth:
        self.spend(1, node.span)
        match node:
            case Operation(operator, operands) if operator in _CONNECTIVES:
                return _CONNECTIVES[operator](
                    *self._each(lambda each: self.formula(each, bindings), operands)
                )
            case Operation(operator, operands) if operator in _COMPARISONS:
                return self._comparison(node, bindings)
            case Quantified(quantifier, count) if quantifier != "sum":
                if count and not isinstance(count.value, int):
                    raise Mistake(f"`{quantifier}` takes a whole number", count.span, "write 0, 1, 2, …")
                truths = [self.formula(node.body, inner) for inner in self.bind(node, bindings)]
                return kleene.quantify(quantifier, int(count.value) if count else 0, truths)
            case Name(text) if normalise(text) in ("true", "false"):
                return kleene.atom(normalise(text) == "true", True)
            case Name(text) if normalise(text) not in bindings:
                return self._atom(Call(node, (), node.span), bindings)
            case Call(name) if normalise(name.text) != "abs":
                return self._atom(node, bindings)
        raise _not_a_formula(node)

    def _each(self, ground: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Ground all the items before giving up on any, so that each one's mistake is reported."""
        results = []
        for item in items:
            try:
                results.append(ground(item))
            except Mistake as mistake:
                self._scope.report(mistake)
        if len(results) < len(items):
            raise Mistake()
        return results

    def _atom(self, call: Call, bindings: Bindings) -> Truth:
        predicate = self._predicate(call.name)
        missing = len(predicate.arguments) + predicate.functional - len(call.arguments)
        if missing:
            raise _wrong_arity(call, predicate, as_term=False)
        value = self._apply(call, predicate, bindings)
        if not predicate.functional:
            assert isinstance(value, _Quantity)
            return kleene.atom(f.equals(value.term, 1), value.defined)
        match call.arguments[-1], value:
            case Name(text), _Quantity(term, exists) if (
                normalise(text) == "irrel" and predicate.value is NUMBER
            ):
                return kleene.atom(f.within(term, 1, INFINITY), exists)
            case last, _Cases():
                return _same(value, self._cases(last, bindings, value.sort))
            case last, _Quantity():
                other = self._quantity(last, bindings)
                if isinstance(other.term, Number) and not predicate.value.admits(other.term):
                    hint = "a `number` is 0, 1, 2 and so on, and a `size` is not negative"
                    raise Mistake(
                        f"`{last.span.text}` is not of the sort `{predicate.value.name}`", last.span, hint
                    )
                return _compare("=", value, other)
        raise AssertionError(value)

    def _comparison(self, node: Operation, bindings: Bindings) -> Truth:
        if node.operator in ("=", "!="):
            # A bare word goes last, as the other side tells which sort it is of.
            first, second = sorted(node.operands, key=lambda side: self._is_word(side, bindings))
            value = self._term(first, bindings)
            if isinstance(value, _Cases):
                other = self._cases(second, bindings, value.sort)
                self._check_comparable(value, other, node)
                truth = _same(value, other)
            else:
                truth = _compare("=", value, self._quantity(second, bindings))
            return truth if node.operator == "=" else kleene.negation(truth)
        sides = self._each(lambda each: self._quantity(each, bindings), node.operands)
        if node.operator != "in":
            return _compare(node.operator, *sides)
        middle, low, high = (side.term for side in sides)
        if isinstance(low, Number) and isinstance(high, Number):
            if low > high:
                raise Mistake("this range is empty", node.span, "write the lower end first")
            inside = f.within(middle, low, high)
        else:
            inside = f.all_of([f.at_most(low, middle), f.at_most(middle, high)])
        return kleene.atom(inside, f.all_of(side.defined for side in sides))

    def _check_comparable(self, left: _Cases, right: _Cases, node: Operation) -> None:
        if not self._file.vocabulary.share_a_sort([*left.when, *right.when]):
            raise Mistake("the two sides are of different sorts", node.span, "compare things of one sort")

    def _is_word(self, node: Expression, bindings: Bindings) -> bool:
        """Whether the node is a variable or a constant, and not a predicate without arguments."""
        vocabulary = self._file.vocabulary
        return isinstance(node, Name) and (
            normalise(node.text) in bindings
            or bool(vocabulary.meanings(node.text))
            or vocabulary.predicate(node.text) is None
        )

    def _term(self, node: Expression, bindings: Bindings, sort: Sort | None = None) -> _Quantity | _Cases:
        self.spend(1, node.span)
        match node:
            case Numeral(value):
                return _Quantity(value, True)
            case Name() if self._is_word(node, bindings):
                return _Cases({self._constant(node, bindings, sort): True}, True, None)
            case Name():
                return self._term(Call(node, (), node.span), bindings)
            case Call(name, arguments) if normalise(name.text) == "abs":
                if len(arguments) != 1:
                    raise Mistake("`abs` takes 1 argument", node.span, "write `abs(a - b)`")
                inner = self._quantity(arguments[0], bindings)
                return inner._replace(term=f.absolute(inner.term))
            case Call(name, arguments):
                predicate = self._predicate(name)
                if not predicate.functional:
                    hint = "a relation is true or false; join it with `and`, `or`, `not` or `<->`"
                    raise Mistake(
                        f"`{predicate.name}` is not functional, so it has no value", node.span, hint
                    )
                if len(arguments) != len(predicate.arguments):
                    raise _wrong_arity(node, predicate, as_term=True)
                return self._apply(node, predicate, bindings)
            case Quantified("sum"):
                summands = [self._quantity(node.body, each) for each in self.bind(node, bindings)]
                return _arithmetic("+", summands, node.span)
            case Operation("+" | "*" | "negative" | "reciprocal" as operator, operands):
                values = self._each(lambda each: self._quantity(each, bindings), operands)
                return _arithmetic(operator, values, node.span)
        raise Mistake(
            "expected a value, found a formula", node.span, "join formulas with `and`, `or` or `<->`"
        )

    def _quantity(self, node: Expression, bindings: Bindings) -> _Quantity:
        value = self._term(node, bindings)
        if isinstance(value, _Cases):
            hint = "constants have no order or arithmetic; compare them with `=` or `!=`"
            raise Mistake(f"expected a number, found `{node.span.text}`", node.span, hint)
        return value

    def _cases(self, node: Expression, bindings: Bindings, sort: Sort | None) -> _Cases:
        value = self._term(node, bindings, sort)
        if isinstance(value, _Quantity) and sort is None:
            raise Mistake("a constant is compared with a number", node.span, "compare things of one sort")
        if isinstance(value, _Quantity) or (sort and not all(each in sort.index for each in value.when)):
            assert sort
            raise wrong_sort(node.span.text, node.span, sort)
        return value

    def _constant(self, name: Name, bindings: Bindings, sort: Sort | None) -> str:
        constant = bindings.get(normalise(name.text))
        if constant is None:
            return self._scope.constant(name, sort)
        if sort and constant not in sort.index:
            raise wrong_sort(f"{name.text} = {constant}", name.span, sort)
        return constant

    def _predicate(self, name: Name) -> Predicate:
        vocabulary = self._file.vocabulary
        predicate = vocabulary.predicate(name.text)
        if predicate is None:
            if normalise(name.text) in MEASURES:
                raise self._scope.unknown(
                    "predicate", name, (), "measures need a `part`; or declare it with `predicate`"
                )
            known = [*vocabulary.predicates, *vocabulary.measures]
            raise self._scope.unknown("predicate", name, known, f"declare it: `predicate {name.text}(…)`")
        return predicate

    def _apply(self, call: Call, predicate: Predicate, bindings: Bindings) -> _Quantity | _Cases:
        """The predicate's value. An argument that is itself observed gives a case for each of its values."""
        places = list(zip(call.arguments, predicate.arguments, strict=False))
        arguments = self._each(lambda place: self._cases(place[0], bindings, place[1]), places)
        cases: list[tuple[Formula, Entry]] = []
        for constants in product(*(argument.when for argument in arguments)):
            self.spend(1, call.span)
            condition = f.all_of(
                each.when[constant] for each, constant in zip(arguments, constants, strict=True)
            )
            try:
                cases.append((condition, entry_of(self._file, predicate, constants)))
            except NoSuchMeasure as error:
                raise Mistake(error.args[0], call.span, error.args[1]) from None
        exists = f.all_of(
            [*(argument.defined for argument in arguments)]
            + [f.implies(condition, defined(self._file, entry)) for condition, entry in cases]
        )
        sort = cases[0][1].sort
        if any(entry.sort is not sort for _, entry in cases):
            raise Mistake("these parts have different sorts of kinds", call.span, "name one part")
        if sort.constants:
            self.spend(len(cases) * len(sort.constants), call.span)
            when = {
                constant: f.any_of(
                    f.all_of([condition, f.equals(entry, index)]) for condition, entry in cases
                )
                for constant, index in sort.index.items()
            }
            return _Cases(when, exists, sort)
        return _Quantity(f.add((1, f.choose(condition, entry, 0)) for condition, entry in cases), exists)


def _same(left: _Cases, right: _Cases) -> Truth:
    same = f.any_of(
        f.all_of([left.when[each], when]) for each, when in right.when.items() if each in left.when
    )
    return kleene.atom(same, f.all_of([left.defined, right.defined]))


def _compare(operator: str, left: _Quantity, right: _Quantity) -> Truth:
    difference = f.add([(1, left.term), (-1, right.term)])
    low = -INFINITY if operator in ("<=", ">") else 0
    high = INFINITY if operator in (">=", "<") else 0
    truth = kleene.atom(f.within(difference, low, high), f.all_of([left.defined, right.defined]))
    return kleene.negation(truth) if operator in ("<", ">") else truth


def _arithmetic(operator: str, operands: list[_Quantity], span: Span) -> _Quantity:
    counts = [operand.factors for operand in operands]
    factors = sum(counts) if operator == "*" else max(counts, default=1)
    if factors > limits.FACTORS:
        raise Mistake(f"more than {limits.FACTORS} factors", span, "multiply fewer terms")
    terms = [operand.term for operand in operands]
    exists = f.all_of(operand.defined for operand in operands)
    match operator:
        case "+":
            term = f.add((1, each) for each in terms)
        case "*":
            term = reduce(f.multiply, terms)
        case "negative":
            term = f.add([(-1, terms[0])])
        case _:
            term, exists = f.reciprocal(terms[0]), f.all_of([exists, f.negate(f.equals(terms[0], 0))])
    numbers = [term.constant, *(k for k, _ in term.terms)] if isinstance(term, f.Sum) else [term]
    if any(isinstance(n, Number) and max(abs(n.numerator), n.denominator) >= _TOO_LARGE for n in numbers):
        raise Mistake(f"this makes a number of over {limits.DIGITS:,} digits", span, "use smaller numbers")
    return _Quantity(term, exists, factors)


def _not_a_formula(node: Expression) -> Mistake:
    return Mistake("expected a formula, found a value", node.span, "compare it with something, as in `… = 1`")


def _wrong_arity(call: Call, predicate: Predicate, *, as_term: bool) -> Mistake:
    sorts = [sort.name for sort in predicate.arguments]
    if predicate.value is not TRUTH and not as_term:
        sorts.append(predicate.value.name)
    hint = f"write `{predicate.name}({', '.join(sorts)})`"
    if as_term:
        hint += " for its value"
    elif predicate.functional and len(call.arguments) == len(sorts) - 1:
        hint += f", or compare `{call.span.text}` with something"
    elif re.search(r"\d,\d", call.span.text):
        hint = DECIMAL_COMMA
    takes = f"{len(sorts)} argument{'s' * (len(sorts) != 1)}{' here' * as_term}"
    return Mistake(f"`{predicate.name}` takes {takes}, not {len(call.arguments)}", call.span, hint)
