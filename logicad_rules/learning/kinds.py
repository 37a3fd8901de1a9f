"""Which kinds occur, and which kinds and counts go together, as far as that is no coincidence."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations

from logicad_rules.language.declarations import Part
from logicad_rules.learning.findings import Findings, Heading, spoken
from logicad_rules.learning.samples import FEWEST, RISK, Table
from logicad_rules.learning.terms import Implies, Measured, Not, OneOf, Range, Same, Value, of


def find_kinds(table: Table, findings: Findings) -> None:
    if len(table.samples) < FEWEST:
        return
    # The kinds and counts that differ from photo to photo.
    varying: dict[Measured, Part] = {}
    for part in table.file.parts.values():
        is_selected = part.selection and part.selection.kind
        if part.kinds and not is_selected and _kind_varies(table, part, findings):
            varying[of("kind", part.name)] = part
        if not part.bulk and table.usual("count", part.name) is None:
            varying[of("count", part.name)] = part
    pairs = [
        (cause, effect)
        for cause, effect in permutations(varying, 2)
        if table.are_apart(varying[cause], varying[effect]) or cause.measure != effect.measure
    ]
    explained: dict[Measured, Measured] = {}
    for cause, effect in pairs:
        is_new = effect not in explained and explained.get(cause) != effect
        if is_new and _go_together(table, cause, effect, 2 * RISK / len(pairs), findings):
            explained[effect] = cause


def _kind_varies(table: Table, part: Part, findings: Findings) -> bool:
    """Also adds what holds of the part's kind by itself."""
    assert part.kinds
    term, mixed, name = of("kind", part.name), of("mixed", part.name), spoken(part.name)
    kinds, mixtures = table.column("kind", part.name), table.column("mixed", part.name)
    if sum(map(bool, mixtures)) > table.exceptions or True in table.trusted("mixed", part.name):
        if not any(each.selection and each.selection.of == part.name for each in table.file.parts.values()):
            example = f"part one_{part.name} = {part.name} where kind = {part.kinds.constants[0]}"
            findings.notes.append(
                f"`{part.name}` comes in mixed kinds; to learn each one's count and place, add `{example}`"
            )
        return False
    tally = Counter(kinds)
    rare = {kind for kind in tally if tally[kind] <= table.exceptions} - table.trusted("kind", part.name)
    # A kind that the references mark on this very part is good, however rare.
    if part.selection is None or sum(tally[kind] for kind in rare) > table.exceptions:
        rare = set()
    for sample in table.samples:
        if sample.values.get(mixed):
            findings.odd[sample.name].append(f"`{part.name}` is of mixed kinds")
        elif sample.values.get(term) in rare:
            findings.odd[sample.name].append(f"`{term}` is {sample.values[term]}, which is rare")
    sort, seen = len(part.kinds.constants), [each for each in part.kinds.constants if each in tally]
    if 0 < len(seen) < sort:
        listed = " or ".join(seen)
        # That kinds drawn at random would all fall among so few.
        if math.comb(sort, len(seen)) * (len(seen) / sort) ** len(kinds) <= RISK:
            heading = Heading(
                f"{part.name}_kind", f"The {name} is {spoken(listed)}", table.presence([part.name])
            )
            findings.add(heading, OneOf(term, tuple(seen)), f"always, n = {len(kinds)}")
        else:
            findings.notes.append(
                f"`{term}` is always {listed}, but {len(kinds)} photos cannot show that it must be"
            )
    elif sort > 1 and not part.bulk and sort ** -len(mixtures) <= RISK:
        several = (Range(of("count", part.name), 2),)
        heading = Heading(f"{part.name}_unmixed", f"Every {name} is of the same kind", several)
        findings.add(heading, Not(mixed), f"always, n = {len(mixtures)}")
    return len(seen) > 1


def _go_together(table: Table, cause: Measured, effect: Measured, risk: float, findings: Findings) -> bool:
    causing, affected = (table.file.parts[each.arguments[0]] for each in (cause, effect))
    rows = {
        sample.name: (sample.values[cause], sample.values[effect])
        for sample in table.samples
        if cause in sample.values and effect in sample.values
    }
    tallies: dict[Value, Counter[Value]] = defaultdict(Counter)
    for given, then in rows.values():
        tallies[given][then] += 1
    mapping = {given: tally.most_common(1)[0][0] for given, tally in tallies.items()}
    odd = {name: row for name, row in rows.items() if mapping[row[0]] != row[1]}
    if any(sample.trusted and sample.name in odd for sample in table.samples):
        return False
    if len(odd) > table.exceptions or len(set(mapping.values())) < 2:
        return False
    comparable = cause.measure == effect.measure and (
        cause.measure == "count" or causing.kinds is affected.kinds
    )
    equal = comparable and all(given == then for given, then in mapping.items())
    effects = [then for name, (_, then) in rows.items() if name not in odd]
    if _chance(effects, 1 if equal else _mappings(mapping)) * math.comb(len(rows), len(odd)) > risk:
        note = f"`{cause}` and `{effect}` may go together, but {len(rows)} photos cannot show it"
        if not odd and (cause < effect or len(set(mapping.values())) < len(mapping)):
            findings.notes.append(note)
        return False
    for name, (given, then) in odd.items():
        findings.odd[name].append(f"`{effect}` is {then}, not {mapping[given]}, with `{cause}` {given}")

    verb = "matches" if equal else "goes with"
    heading = Heading(
        f"{affected.name}_{verb.replace(' ', '_')}_{causing.name}",
        f"The {spoken(affected.name)}'s {effect.measure} {verb} the {spoken(causing.name)}'s",
        table.presence(each.arguments[0] for each in (cause, effect) if each.measure == "kind"),
    )
    if equal:
        seen = ", ".join(f"{given} on {tally.total()}" for given, tally in sorted(tallies.items()))
        findings.add(heading, Same(effect, cause), f"{seen} photos")
    else:
        for given, then in sorted(mapping.items()):
            formula = Implies(OneOf(cause, (given,)), OneOf(effect, (then,)))
            findings.add(heading, formula, f"always, n = {tallies[given].total()}")
    return True


def _mappings(mapping: Mapping[Value, Value]) -> int:
    """How many others would have been taken for a rule just as well."""
    effects = len(set(mapping.values()))
    return math.factorial(effects) if effects == len(mapping) else int(effects ** len(mapping))


def _chance(effects: Sequence[Value], mappings: int) -> float:
    """That shuffling these values among the photos would make one of so many mappings hold."""
    alike = math.prod(map(math.factorial, Counter(effects).values()))
    return mappings * alike / math.factorial(len(effects))
