"""What the declarations say of one entry: its sort and default, and whether it is defined or closed."""

from collections.abc import Collection

from logicad_rules.language.declarations import NUMBER, SIZE, TEXT, TRUTH, Instance, Predicate
from logicad_rules.language.measures import MEASURES, Defined
from logicad_rules.language.numbers import INFINITY, Number
from logicad_rules.language.resolve_parts import KIND
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.strings import Pattern
from logicad_rules.theory.formulas import Entry, Formula, all_of, any_of, equals, negate, within

_OF_WHOLE_PARTS = ("count", "count_in", "mixed")


class NoSuchMeasure(Exception):
    """The part is not one that has this measure. The arguments are a message and a hint."""


def entry_of(file: RuleFile, predicate: Predicate, arguments: tuple[str, ...]) -> Entry:
    name, sort = predicate.name, predicate.value
    if arguments and name in file.vocabulary.measures:
        instance = file.instance(arguments[0])
        part = file.parts.get(instance.part if instance else arguments[0])
        if part and part.bulk and MEASURES[name].needs_instances:
            raise NoSuchMeasure(f"the bulk part `{part.name}` has no `{name}`", "use its `area` or its edges")
        if instance and name in _OF_WHOLE_PARTS:
            hint = "write `inside(…)`" if name == "count_in" else f"write `{name}({instance.part})`"
            raise NoSuchMeasure(f"the single instance `{instance}` has no `{name}`", hint)
        if sort is KIND or name == "mixed":
            if not (part and part.kinds):
                whole = file.part_of(arguments[0])
                raise NoSuchMeasure(
                    f"`{whole}` has no kinds", f"give it a sort of kinds: `part {whole}: SORT`"
                )
            sort = part.kinds if sort is KIND else sort
        # A gap is the same both ways, so it is measured once.
        if name == "gap" and (other := file.instance(arguments[1])) and (not instance or other < instance):
            arguments = arguments[::-1]
    return Entry(name, arguments, sort)


def count_of(part: str) -> Entry:
    return Entry("count", (part,), NUMBER)


def observed(entry: Entry) -> Entry:
    """The entry whose value settles this one: itself or, for whether a text matches a pattern, the text."""
    return entry._replace(sort=TEXT) if isinstance(entry.sort, Pattern) else entry


def is_amount(entry: Entry) -> bool:
    """Whether its values have an order and distances."""
    return not entry.sort.constants and entry.sort is not TRUTH and entry.sort is not TEXT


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


def defined(file: RuleFile, entry: Entry, there: Collection[Instance] = ()) -> Formula:
    """When the entry has a value, given that some instances are `there`. Only a measure can lack one."""
    if not is_measure(file, entry):
        return True
    need, arguments = MEASURES[entry.predicate].defined, entry.arguments
    conditions = []
    for name in arguments:
        instance = file.instance(name)
        if not instance:
            conditions.append(_meets(file, name, need))
        elif instance not in there:
            conditions.append(within(count_of(instance.part), instance.number, INFINITY))
    if len(arguments) == 2 and (part := file.part_of(arguments[0])) == file.part_of(arguments[1]):
        # Within one part, a measure is of two different instances.
        conditions.append(part in arguments or arguments[0] != arguments[1])
        if part in arguments:
            conditions.append(_meets(file, part, Defined.IF_SEVERAL))
    return all_of(conditions)


def _meets(file: RuleFile, name: str, need: Defined) -> Formula:
    if zone := file.zones.get(name):
        return zone.follows is None or _meets(file, zone.follows, Defined.IF_SINGLE)
    if need is Defined.ALWAYS:
        return True
    count = count_of(name)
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
