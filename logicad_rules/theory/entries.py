"""What the declarations say of one entry: its sort and default, and whether it is defined or closed."""

from logicad_rules.language.declarations import NUMBER, SIZE, TRUTH, Predicate
from logicad_rules.language.measures import MEASURES, Defined
from logicad_rules.language.numbers import INFINITY, Number
from logicad_rules.language.resolve_parts import KIND
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.theory.formulas import Entry, Formula, all_of, any_of, equals, negate, within


class NoSuchMeasure(Exception):
    """The part is not one that has this measure. The arguments are a message and a hint."""


def entry_of(file: RuleFile, predicate: Predicate, arguments: tuple[str, ...]) -> Entry:
    sort = predicate.value
    if arguments and predicate.name in file.vocabulary.measures:
        part = file.parts.get(arguments[0])
        if part and part.bulk and MEASURES[predicate.name].needs_instances:
            raise NoSuchMeasure(
                f"the bulk part `{part.name}` has no `{predicate.name}`", "use its `area` or its edges"
            )
        if sort is KIND or sort is TRUTH:
            if not (part and part.kinds):
                hint = f"give it a sort of kinds: `part {arguments[0]}: SORT`"
                raise NoSuchMeasure(f"`{arguments[0]}` has no kinds", hint)
            sort = part.kinds if sort is KIND else sort
    return Entry(predicate.name, arguments, sort)


def is_measure(file: RuleFile, entry: Entry) -> bool:
    return entry.predicate in file.vocabulary.measures


def default_of(file: RuleFile, entry: Entry) -> Number | None:
    predicate = file.vocabulary.predicates.get(entry.predicate)
    return predicate.default if predicate else None


def is_closed(file: RuleFile, entry: Entry) -> bool:
    """Whether `closed` holds the entry at its default."""
    predicate = file.vocabulary.predicates.get(entry.predicate)
    if predicate is None or predicate.closed is None:
        return False
    listed = predicate.closed
    # In a place whose sort has no listed member, any declared constant may stand.
    return not listed or any(
        argument not in sort.index or (argument not in listed and not sort.index.keys().isdisjoint(listed))
        for argument, sort in zip(entry.arguments, predicate.arguments, strict=True)
    )


def defined(file: RuleFile, entry: Entry) -> Formula:
    """When the entry has a value. Only a measure can lack one."""
    if not is_measure(file, entry):
        return True
    need = MEASURES[entry.predicate].defined
    return all_of(_meets(file, argument, need) for argument in entry.arguments)


def _meets(file: RuleFile, name: str, need: Defined) -> Formula:
    if zone := file.zones.get(name):
        return zone.follows is None or _meets(file, zone.follows, Defined.IF_SINGLE)
    if need is Defined.ALWAYS:
        return True
    count = Entry("count", (name,), NUMBER)
    if name in file.parts and file.parts[name].bulk:
        present = several = negate(equals(Entry("area", (name,), SIZE), 0))
    else:
        present, several = within(count, 1, INFINITY), within(count, 2, INFINITY)
    match need:
        case Defined.IF_SINGLE:
            return equals(count, 1)
        case Defined.IF_SEVERAL:
            return several
        case Defined.IF_UNMIXED:
            return all_of([present, any_of([negate(several), equals(Entry("mixed", (name,), TRUTH), 0)])])
    return present
