"""What a quantifier ranges over: the constants of a sort or a set, or the instances of a part."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, pairwise, product
from typing import NamedTuple

from logicad_rules.language.declarations import Instance
from logicad_rules.language.numbers import INFINITY
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.scope import Mistake, Scope
from logicad_rules.language.syntax import Call, Name, Quantified
from logicad_rules.language.words import normalise
from logicad_rules.theory.entries import count_of
from logicad_rules.theory.formulas import Entry, Formula, all_of, within
from logicad_rules.theory.rewriting import renamed

# A constant or, where a quantifier ranges over a part, one of its instances.
Member = str | Instance
# Each bound variable, by its normalised name, with the member that it stands for.
Bindings = Mapping[str, Member]

# The fewest instances for which every domain has a member, so that all of a rule is checked at loading.
DEFAULT_BOUND = 2

_PAIRINGS: dict[str, Callable[[Sequence[Member]], Iterable[tuple[Member, ...]]]] = {
    "neighbours": pairwise,
    "neighbors": pairwise,
    "pairs": lambda members: combinations(members, 2),
}


class Template(NamedTuple):
    """A formula about the instances of these `names`, and the `steps` that it took to write."""

    formula: Formula
    entries: Sequence[Entry]
    names: Sequence[str]
    steps: int

    def filled(self, instances: Iterable[Instance]) -> Formula:
        new = dict(zip(self.names, map(str, instances), strict=True))
        entries = {
            each: Entry(each.predicate, tuple(map(new.get, each.arguments, each.arguments)), each.sort)
            for each in self.entries
        }
        return renamed(self.formula, entries)


def tuples(node: Quantified, members: Sequence[Member]) -> Iterable[tuple[Member, ...]]:
    """What the quantifier's variables stand for together."""
    if isinstance(node.domain, Call):
        return _PAIRINGS[normalise(node.domain.name.text)](members)
    return product(members, repeat=len(node.variables))


def paired(node: Quantified, call: Call) -> Name:
    """The `pin` of `neighbours(pin)`."""
    word = normalise(call.name.text)
    if word not in _PAIRINGS:
        raise Mistake(
            f"cannot range over `{call.span.text}`", call.span, "write `neighbours(…)` or `pairs(…)`"
        )
    match call.arguments:
        case [Name() as name] if len(node.variables) == 2:
            return name
    hint = f"write `{node.quantifier} a, b in {word}(PART)`"
    raise Mistake(f"`{word}` takes one part or sort, and gives two variables their values", call.span, hint)


def part_named(file: RuleFile, scope: Scope, name: Name) -> str | None:
    """The part whose instances a domain means. None for a sort, which goes before a part of its name."""
    vocabulary = file.vocabulary
    if vocabulary.sort(name.text):
        return None
    if normalise(name.text) in ("number", "real", "text") and not vocabulary.meanings(name.text):
        hint = "range over a part, a declared sort, a grid or a set such as `{a, b}`"
        raise Mistake(f"`{name.text}` has no end", name.span, hint)
    for part in vocabulary.meanings(name.text):
        if part in vocabulary.numbered:
            return part
        if part in file.parts and file.parts[part].bulk:
            raise Mistake(
                f"the bulk part `{part}` has no instances", name.span, "use its `area` or its edges"
            )
        if part in file.parts:
            hint = f"rename the parts and zones that are called `{part}_1`, `{part}_2` and so on"
            raise Mistake(f"the names of the instances of `{part}` are taken", name.span, hint)
    if not file.parts:
        return None
    hint = f"declare it: `part {name.text}` or `sort {name.text}: first, second`"
    raise scope.unknown("part or sort", name, [*file.parts, *vocabulary.sorts], hint)


def instances_in(bindings: Bindings) -> list[Instance]:
    return [member for member in bindings.values() if isinstance(member, Instance)]


def present(instances: Iterable[Instance]) -> Formula:
    """That they are all there."""
    last = dict(sorted(instances))
    return all_of(within(count_of(part), number, INFINITY) for part, number in last.items())
