"""A formula's syntax tree, to ground formulas. Names, arities and sorts are checked on the way."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, product
from typing import TypeVar

from logicad_rules import limits
from logicad_rules.errors import LoadError
from logicad_rules.language import strings
from logicad_rules.language.declarations import NUMBER, TEXT, TRUTH, Instance, Predicate, Sort
from logicad_rules.language.diagnostics import Diagnostic, Span, suggest
from logicad_rules.language.measures import MEASURES
from logicad_rules.language.numbers import INFINITY, Number
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.scope import Mistake, Scope, wrong_sort
from logicad_rules.language.syntax import Call, Expression, Name, Numeral, Operation, Quantified, String
from logicad_rules.language.syntax_errors import DECIMAL_COMMA
from logicad_rules.language.words import normalise
from logicad_rules.theory import formulas as f
from logicad_rules.theory import kleene
from logicad_rules.theory.domains import (
    DEFAULT_BOUND,
    Bindings,
    Member,
    Template,
    instances_in,
    paired,
    part_named,
    present,
    tuples,
)
from logicad_rules.theory.entries import NoSuchMeasure, count_of, defined, entry_of, is_measure
from logicad_rules.theory.formulas import Entry, Formula
from logicad_rules.theory.kleene import Truth
from logicad_rules.theory.values import Cases, Quantity, Text, Value, arithmetic, compare, same

T = TypeVar("T")
R = TypeVar("R")

_CONNECTIVES: dict[str, Callable[..., Truth]] = {
    "not": kleene.negation,
    "and": kleene.conjunction,
    "or": kleene.disjunction,
    "->": kleene.implication,
    "<->": kleene.equivalence,
}
_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=", "in")


class Grounder:
    """A quantifier over a part is written out for as many instances as `bounds` gives that part."""

    def __init__(self, file: RuleFile, scope: Scope, bounds: Mapping[str, int] | None = None) -> None:
        self._file = file
        self._scope = scope
        self._bounds = bounds or {}
        # A predicate of such a name goes first.
        self._functions = {name for name in ("abs", "index") if not file.vocabulary.predicate(name)}
        self._predicates = cache(file.vocabulary.predicate)
        self.budget = limits.GROUND_SIZE
        # How often a quantifier has ranged over each part.
        self.ranged: Counter[str] = Counter()
        # The entries of declared predicates that it has met, also those that no clause keeps.
        self.declared: dict[Entry, None] = {}
        self._templates: dict[tuple[object, ...], Template] = {}
        # How often it has met what tells instances apart: a name, `index` or a quantifier over them.
        self._particulars = 0

    def spend(self, steps: int, span: Span) -> None:
        self.budget -= steps
        if self.budget < 0:
            message = f"written out in full, the rules are over the limit of {limits.GROUND_SIZE:,} terms"
            hint = "nested quantifiers multiply; range over fewer constants"
            raise LoadError([*self._scope.problems, Diagnostic(message, span, hint)])

    def cases(self, node: Expression, bindings: Bindings) -> Iterator[tuple[Expression, Bindings]]:
        """The rest of the formula, once for each member of the `forall`s that it starts with."""
        if isinstance(node, Quantified) and node.quantifier == "forall":
            for inner in self.bind(node, bindings):
                yield from self.cases(node.body, inner)
        else:
            yield node, bindings

    def clause(self, body: Expression, bindings: Bindings, span: Span) -> Formula:
        """One of the `cases`. It applies where its instances are there and the counts are within bounds."""
        before = dict(self.ranged)
        holds = self._case(body, bindings, span)
        if not self.ranged:
            return holds
        inner = [part for part, times in self.ranged.items() if times != before.get(part)]
        counted = f.all_of([f.within(count_of(part), 0, self._bound(part)) for part in inner])
        if holds is False:
            # Only more of the inner parts could help, so their count is the limit that is missed.
            holds, counted = f.negate(counted), True
        return kleene.unless(f.negate(f.all_of([present(instances_in(bindings)), counted])), holds)

    def _case(self, body: Expression, bindings: Bindings, span: Span) -> Formula:
        """Cases whose instances stand in the same order differ only in their names, so one is a template."""
        instances = sorted(set(instances_in(bindings)))
        order = [(m.part, instances.index(m)) if isinstance(m, Instance) else m for m in bindings.values()]
        if instances and (template := self._templates.get((span, *order))):
            self.spend(template.steps, span)
            return template.filled(instances)
        budget, particulars = self.budget, self._particulars
        holds = self.formula(body, bindings).holds
        # Nested `<->` shares subformulas, so a formula can be far larger than the work to build it.
        self.spend(sum(1 for _ in islice(f.walk(holds), limits.GROUND_SIZE + 1)), span)
        if instances and self._particulars == particulars:
            names = [*map(str, instances)]
            self._templates[(span, *order)] = Template(
                holds, f.entries_of(holds), names, budget - self.budget
            )
        return holds

    def bind(self, node: Quantified, bindings: Bindings) -> list[Bindings]:
        """The bindings inside a quantifier, one for each member of its domain."""
        domain = paired(node, node.domain) if isinstance(node.domain, Call) else node.domain
        members: Sequence[Member]
        if isinstance(domain, tuple):
            members = list(
                dict.fromkeys(self._each(lambda name: self._constant(name, bindings, None), domain))
            )
        elif part := part_named(self._file, self._scope, domain):
            self.ranged[part] += 1
            self._particulars += 1
            self.spend(self._bound(part), node.span)
            members = [Instance(part, number + 1) for number in range(self._bound(part))]
        else:
            members = self._scope.sort(domain).constants
        variables = [normalise(variable.text) for variable in node.variables]
        if len(set(variables)) < len(variables):
            raise Mistake("two variables have one name", node.variables[-1].span, "rename one of them")
        chosen = list(islice(tuples(node, members), self.budget + 1))
        self.spend(len(chosen), node.span)
        return [{**bindings, **dict(zip(variables, each, strict=True))} for each in chosen]

    def _bound(self, part: str) -> int:
        return self._bounds.get(part, DEFAULT_BOUND)

    def _members(self, node: Quantified, bindings: Bindings) -> Iterator[tuple[Formula, Bindings]]:
        """The bindings inside a quantifier, each with the condition that its instances are there."""
        variables = [normalise(variable.text) for variable in node.variables]
        for inner in self.bind(node, bindings):
            yield present(instances_in({variable: inner[variable] for variable in variables})), inner

    def _quantified(self, node: Quantified, bindings: Bindings) -> Truth:
        count = node.count
        if count and not isinstance(count.value, int):
            raise Mistake(f"`{node.quantifier}` takes a whole number", count.span, "write 0, 1, 2, …")
        guarded = kleene.implication if node.quantifier == "forall" else kleene.conjunction
        truths = []
        for there, inner in self._members(node, bindings):
            truth = self.formula(node.body, inner)
            truths.append(truth if there is True else guarded(kleene.atom(there, True), truth))
        return kleene.quantify(node.quantifier, int(count.value) if count else 0, truths)

    def formula(self, node: Expression, bindings: Bindings) -> Truth:
        self.spend(1, node.span)
        match node:
            case Operation(operator, operands) if operator in _CONNECTIVES:
                return _CONNECTIVES[operator](
                    *self._each(lambda each: self.formula(each, bindings), operands)
                )
            case Operation(operator, operands) if operator in _COMPARISONS:
                return self._comparison(node, bindings)
            case Operation("matches", (subject, String() as pattern)):
                return self._matches(subject, pattern, bindings)
            case Quantified(quantifier) if quantifier != "sum":
                return self._quantified(node, bindings)
            case Name(text) if normalise(text) in ("true", "false"):
                return kleene.atom(normalise(text) == "true", True)
            case Name(text) if normalise(text) not in bindings:
                return self._atom(Call(node, (), node.span), bindings)
            case Call(name) if not self._built_in(name):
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
            assert isinstance(value, Quantity)
            return kleene.atom(f.equals(value.term, 1), value.defined)
        match call.arguments[-1], value:
            case Name(text), Quantity(term, exists) if (
                normalise(text) == "irrel" and predicate.value is NUMBER
            ):
                return kleene.atom(f.within(term, 1, INFINITY), exists)
            case last, Cases():
                return same(value, self._cases(last, bindings, value.sort))
            case last, Text():
                return compare("=", value, self._text(last, bindings))
            case last, Quantity():
                other = self._quantity(last, bindings)
                if isinstance(other.term, Number) and not predicate.value.admits(other.term):
                    hint = "a `number` is 0, 1, 2 and so on, and a `size` is not negative"
                    raise Mistake(
                        f"`{last.span.text}` is not of the sort `{predicate.value.name}`", last.span, hint
                    )
                return compare("=", value, other)
        raise AssertionError(value)

    def _comparison(self, node: Operation, bindings: Bindings) -> Truth:
        if node.operator in ("=", "!="):
            # A bare word goes last, as the other side tells which sort it is of.
            first, second = sorted(node.operands, key=lambda side: self._is_word(side, bindings))
            value = self._term(first, bindings)
            if isinstance(value, Cases):
                other = self._cases(second, bindings, value.sort)
                self._check_comparable(value, other, node)
                truth = same(value, other)
            elif isinstance(value, Text):
                truth = compare("=", value, self._text(second, bindings))
            else:
                truth = compare("=", value, self._quantity(second, bindings))
            return truth if node.operator == "=" else kleene.negation(truth)
        sides = self._each(lambda each: self._quantity(each, bindings), node.operands)
        if node.operator != "in":
            return compare(node.operator, *sides)
        middle, low, high = (side.term for side in sides)
        if isinstance(low, Number) and isinstance(high, Number):
            if low > high:
                raise Mistake("this range is empty", node.span, "write the lower end first")
            inside = f.within(middle, low, high)
        else:
            inside = f.all_of([f.at_most(low, middle), f.at_most(middle, high)])
        return kleene.atom(inside, f.all_of(side.defined for side in sides))

    def _matches(self, subject: Expression, written: String, bindings: Bindings) -> Truth:
        self._text(subject, bindings)
        call = Call(subject, (), subject.span) if isinstance(subject, Name) else subject
        if not isinstance(call, Call):
            raise Mistake("the pattern goes last", subject.span, 'write `lot matches "L[0-9]{4}"`')
        try:
            pattern = strings.pattern(written.span.text[1:-1])
        except ValueError as error:
            hint = "patterns are RE2's regular expressions, which have no look-around or back-references"
            raise Mistake(f"cannot read this pattern: {error}", written.span, hint) from None
        predicate = self._predicate(call.name)
        self._file.vocabulary.add_pattern(predicate, pattern)
        answer = self._apply(call, predicate, bindings, pattern)
        assert isinstance(answer, Cases)
        return kleene.atom(answer.when[pattern.constants[True]], answer.defined)

    def _check_comparable(self, left: Cases, right: Cases, node: Operation) -> None:
        constants = [*left.when, *right.when]
        parts = {instance and instance.part for instance in map(self._file.instance, constants)}
        if (len(parts) > 1 or None in parts) and not self._file.vocabulary.share_a_sort(constants):
            raise Mistake("the two sides are of different sorts", node.span, "compare things of one sort")

    def _is_word(self, node: Expression, bindings: Bindings) -> bool:
        """Whether the node is a variable or a constant, and not a predicate without arguments."""
        vocabulary = self._file.vocabulary
        return isinstance(node, Name) and (
            normalise(node.text) in bindings
            or bool(vocabulary.meanings(node.text))
            or vocabulary.predicate(node.text) is None
        )

    def _built_in(self, name: Name) -> str | None:
        return word if (word := normalise(name.text)) in self._functions else None

    def _term(self, node: Expression, bindings: Bindings, sort: Sort | None = None) -> Value:
        self.spend(1, node.span)
        match node:
            case Numeral(value):
                return Quantity(value, True)
            case String(text):
                try:
                    return Text(strings.encode(text), True)
                except ValueError as error:
                    raise Mistake(str(error), node.span, "use `matches`") from None
            case Name() if self._is_word(node, bindings):
                return Cases({self._constant(node, bindings, sort): True}, True, None)
            case Name():
                return self._term(Call(node, (), node.span), bindings)
            case Call(name, arguments) if self._built_in(name) == "index":
                match arguments:
                    case [Name() as of] if instance := self._file.instance(
                        self._constant(of, bindings, None)
                    ):
                        self._particulars += 1
                        return Quantity(instance.number, True)
                raise Mistake("`index` takes one instance", node.span, "write `forall p in PART: index(p) …`")
            case Call(name, arguments) if self._built_in(name) == "abs":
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
                summands = []
                for there, each in self._members(node, bindings):
                    term, exists, factors = self._quantity(node.body, each)
                    summands.append(Quantity(f.choose(there, term, 0), f.implies(there, exists), factors))
                return arithmetic("+", summands, node.span)
            case Operation("+" | "*" | "negative" | "reciprocal" as operator, operands):
                values = self._each(lambda each: self._quantity(each, bindings), operands)
                return arithmetic(operator, values, node.span)
        raise Mistake(
            "expected a value, found a formula", node.span, "join formulas with `and`, `or` or `<->`"
        )

    def _quantity(self, node: Expression, bindings: Bindings) -> Quantity:
        value = self._term(node, bindings)
        if not isinstance(value, Quantity):
            what = "texts" if isinstance(value, Text) else "constants and instances"
            hint = f"{what} have no order or arithmetic; compare them with `=` or `!=`"
            raise Mistake(f"expected a number, found `{node.span.text}`", node.span, hint)
        return value

    def _text(self, node: Expression, bindings: Bindings) -> Text:
        value = None if self._is_word(node, bindings) else self._term(node, bindings)
        if not isinstance(value, Text):
            hint = 'a text stands in quotes, as in "L2027", or is the value of a predicate of the sort `text`'
            texts = [name for name, each in self._file.vocabulary.predicates.items() if each.value is TEXT]
            hint = suggest(node.span.text, texts, hint)
            raise Mistake(f"expected a text, found `{node.span.text}`", node.span, hint)
        return value

    def _cases(self, node: Expression, bindings: Bindings, sort: Sort | None) -> Cases:
        value = self._term(node, bindings, sort)
        if not isinstance(value, Cases) and sort is None:
            other = "text" if isinstance(value, Text) else "number"
            raise Mistake(f"a constant is compared with a {other}", node.span, "compare things of one sort")
        if not isinstance(value, Cases) or (sort and not all(self._is_in(sort, each) for each in value.when)):
            assert sort
            raise wrong_sort(node.span.text, node.span, sort)
        return value

    def _constant(self, name: Name, bindings: Bindings, sort: Sort | None) -> str:
        bound = bindings.get(normalise(name.text))
        member = bound or self._file.vocabulary.instance(name.text, sort)
        if member is None:
            return self._scope.constant(name, sort)
        constant = str(member)
        # A set such as `{pin_1}` binds its variable to the name.
        if not isinstance(bound, Instance) and self._file.instance(constant):
            self._particulars += 1
        if sort and not self._is_in(sort, constant):
            raise wrong_sort(f"{name.text} = {constant}", name.span, sort)
        return constant

    def _is_in(self, sort: Sort, constant: str) -> bool:
        return constant in sort.index or (sort.has_instances and self._file.instance(constant) is not None)

    def _predicate(self, name: Name) -> Predicate:
        vocabulary = self._file.vocabulary
        predicate = self._predicates(name.text)
        if predicate is None:
            if normalise(name.text) in MEASURES:
                raise self._scope.unknown(
                    "predicate",
                    name,
                    (),
                    "measures need a `part` or `good` photos; or declare it with `predicate`",
                )
            known = [*vocabulary.predicates, *vocabulary.measures]
            raise self._scope.unknown("predicate", name, known, f"declare it: `predicate {name.text}(…)`")
        return predicate

    def _apply(
        self, call: Call, predicate: Predicate, bindings: Bindings, pattern: Sort | None = None
    ) -> Value:
        """The predicate's value, or whether that matches the `pattern`.

        An argument that is itself observed gives a case for each of its values.
        """
        places = list(zip(call.arguments, predicate.arguments, strict=False))
        arguments = self._each(lambda place: self._cases(place[0], bindings, place[1]), places)
        cases: list[tuple[Formula, Entry]] = []
        for constants in product(*(argument.when for argument in arguments)):
            self.spend(1, call.span)
            condition = f.all_of(
                each.when[constant] for each, constant in zip(arguments, constants, strict=True)
            )
            try:
                entry = entry_of(self._file, predicate, constants)
            except NoSuchMeasure as error:
                raise Mistake(error.args[0], call.span, error.args[1]) from None
            cases.append((condition, entry := entry._replace(sort=pattern) if pattern else entry))
            if not is_measure(self._file, entry):
                self.declared[entry] = None
        there = instances_in(bindings)
        exists = f.all_of(
            [*(argument.defined for argument in arguments)]
            + [f.implies(condition, defined(self._file, entry, there)) for condition, entry in cases]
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
            return Cases(when, exists, sort)
        term = f.add((1, f.choose(condition, entry, 0)) for condition, entry in cases)
        return Text(term, exists) if sort is TEXT else Quantity(term, exists)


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
