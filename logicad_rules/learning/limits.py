"""A limit for each quantity, such that all of them together rarely reject a good product."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import inf

from logicad_rules.language.diagnostics import listing
from logicad_rules.learning.findings import Condition, Findings, Heading, spoken
from logicad_rules.learning.instances import find_common_sizes, own_limits
from logicad_rules.learning.positions import places_in_photo, places_on_product
from logicad_rules.learning.quantities import (
    Quantity,
    amounts_in_zones,
    contacts,
    shades,
    sizes,
)
from logicad_rules.learning.samples import RISK, Table
from logicad_rules.learning.spread import NOMINAL_RISK, Kind, rounded, seen
from logicad_rules.learning.terms import ForAll, Measured, OneOf, Range, of

# Appearance takes the larger share of the false rejects, and catches most slight changes of shape itself.
_BESIDE_APPEARANCE = 0.2


def find_limits(table: Table, findings: Findings) -> None:
    find_common_sizes(table, findings)
    # The total area of several instances adds little to their count and the size of each.
    sized = {each.formula.domain for each in findings.conditions if isinstance(each.formula, ForAll)}
    totals = [each for each in sizes(table) if each.parts[0] not in sized]
    own = list(own_limits(table))
    if table.is_located:
        placed = {each.parts[0] for each in own}
        places = _by_part(places_on_product(table, [part for part in table.parts if part.name not in placed]))
        own = [*_by_part(each for each in own if each.signed), *(each for each in own if not each.signed)]
    else:
        places = list(places_in_photo(table))
    left = _BESIDE_APPEARANCE if table.column("unlike_rest") else 1
    # Bonferroni: a group's limits share its risk. Zones are apart, so adding one widens no other limit.
    for share, quantities in (
        (RISK, [*totals, *places, *contacts(table)]),
        (RISK / 4, own),
        (RISK / 4, [*amounts_in_zones(table), *shades(table)]),
    ):
        for quantity in quantities:
            risk = min(NOMINAL_RISK, share / len(quantities)) * left
            findings.conditions += _limits(table, quantity, risk)
            findings.name_odd(quantity.spread.reasons(f"`{quantity.term}`"))
    fixed = [str(each.term) for each in places if isinstance(each.term, Measured)]
    if fixed and not table.is_located:
        findings.notes.append(
            f"the limits on {listing(fixed, 4)} hold only while camera and product keep their places; "
            "mark a part that is fixed to the product to have them learned relative to it"
        )


def _by_part(places: Iterable[Quantity]) -> list[Quantity]:
    """One rule for each part, whatever its places are relative to."""
    groups: dict[str, list[Quantity]] = defaultdict(list)
    for place in places:
        groups[place.parts[0]].append(place)
    return [
        place._replace(
            name=f"{part}_place",
            text=f"The {spoken(part)} lies in its usual place",
            parts=tuple(dict.fromkeys(name for each in group for name in each.parts)),
        )
        for part, group in groups.items()
        for place in group
    ]


def headings(table: Table, quantity: Quantity) -> Iterator[tuple[Kind, Heading]]:
    """One rule, or one for each kind."""
    name, by = quantity.name, quantity.spread.by
    when = table.presence([*quantity.parts, *filter(None, [by])])
    for kind in quantity.spread.groups:
        if kind and by:
            whose = "" if by in quantity.parts else f"{by}_"
            text = f"{quantity.text}, for the {spoken(kind)} {spoken(by)}"
            yield kind, Heading(f"{name}_{whose}{kind}", text, (*when, OneOf(of("kind", by), (kind,))), name)
        else:
            yield kind, Heading(name, quantity.text, when)


def _limits(table: Table, quantity: Quantity, risk: float) -> Iterator[Condition]:
    spread = quantity.spread
    for kind, heading in headings(table, quantity):
        mean, reach = spread.means[kind], spread.reach(kind, risk)
        limit = Range(quantity.term, mean - reach if quantity.signed or mean > reach else -inf, mean + reach)
        yield Condition(heading, rounded(limit, reach), seen(list(spread.groups[kind].values()), reach))
