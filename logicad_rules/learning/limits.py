"""A limit for each quantity, such that all of them together rarely reject a good product."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from statistics import stdev

from logicad_rules.language.diagnostics import listing
from logicad_rules.language.measures import SHIFTS
from logicad_rules.learning.findings import Findings, Heading, NewPart, spoken
from logicad_rules.learning.positions import positions
from logicad_rules.learning.quantities import Quantity, contacts, instance_sizes, shades, sizes
from logicad_rules.learning.samples import RISK, SMALLEST, Table


def find_limits(table: Table, findings: Findings) -> None:
    places = list(positions(table))
    ends = list(instance_sizes(table))
    quantities = [*sizes(table), *ends, *places, *contacts(table), *shades(table)]
    for quantity in quantities:
        # Bonferroni: the limits share the risk. Of those for each kind, a product meets only one.
        (_limit_each if quantity in ends else _limit)(table, quantity, RISK / len(quantities), findings)
        for name, (value, others) in quantity.spread.odd_photos(table.exceptions).items():
            step = _step(abs(value - others[0]))
            findings.odd[name].append(
                f"`{quantity.term}` is {_shown(value, step)}, not {_span(others, step)}"
            )
    if fixed := [each.term.first for each in places if not each.term.operator]:
        findings.notes.append(
            f"the limits on {listing(fixed, 4)} hold only while camera and product keep their places; "
            "mark a part that is fixed to the product to have them learned relative to it"
        )
    spread_out = dict.fromkeys(each.parts[0] for each in places if _has_inner_instances(table, each.parts[0]))
    if spread_out:
        findings.notes.append(
            f"only the outermost instances of {listing(spread_out, 4)} have a learned place; "
            "add zones or a grid to have the others' learned"
        )


def _has_inner_instances(table: Table, part: str) -> bool:
    return any(float(count) > 2 for count in table.column(f"count({part})"))


def _limit_each(table: Table, quantity: Quantity, risk: float, findings: Findings) -> None:
    """Rules reach single instances only through a selection, so this selects those beyond the limit."""
    (part,), spread = quantity.parts, quantity.spread
    mean, reach = spread.means[None], spread.reach(None, risk)
    step = _step(reach)
    if not quantity.term.first.startswith(SMALLEST):
        # No instance is larger than the photo.
        most = 10 ** math.ceil(math.log10(max(table.side**2, 2 * (mean + reach), 1)))
        name, areas = f"oversized_{part}", f"{_shown(mean + reach, step, ROUND_CEILING)} .. {most}"
    elif mean > reach:
        name, areas = f"undersized_{part}", f"0 .. {_shown(mean - reach, step, ROUND_FLOOR)}"
    else:
        return
    findings.add(
        Heading(quantity.name, quantity.text),
        f"count({name}) = 0",
        f"{quantity.term.first.partition('(')[0]} {_seen(list(spread.groups[None].values()), step)}",
        quantity.term.measures,
        NewPart(name, f"{part} where area in {areas}"),
    )


def _limit(table: Table, quantity: Quantity, risk: float, findings: Findings) -> None:
    spread = quantity.spread
    parts = [*quantity.parts, *filter(None, [spread.by])]
    when = tuple(dict.fromkeys(each for part in parts for each in table.presence(part)))
    for kind, group in spread.groups.items():
        heading = Heading(quantity.name, quantity.text, when)
        if kind and spread.by:
            whose = "" if spread.by in quantity.parts else f"{spread.by}_"
            heading = Heading(
                f"{quantity.name}_{whose}{kind}",
                f"{quantity.text}, for the {spoken(kind)} {spoken(spread.by)}",
                (*when, f"kind({spread.by}) = {kind}"),
            )
        mean, reach, values = spread.means[kind], spread.reach(kind, risk), list(group.values())
        step = _step(reach)
        low = _shown(mean - reach if quantity.signed else max(0, mean - reach), step, ROUND_FLOOR)
        formula = f"{quantity.term} in {low} .. {_shown(mean + reach, step, ROUND_CEILING)}"
        findings.add(heading, formula, _seen(values, step), set(quantity.term.measures).difference(SHIFTS))


def _seen(values: Sequence[float], step: Decimal) -> str:
    deviation = f", sd {_shown(stdev(values), step / 10)}" if len(values) > 1 else ""
    return f"seen {_span(values, step)}{deviation}, n = {len(values)}"


def _step(reach: float) -> Decimal:
    """The last of two significant digits."""
    return Decimal(10) ** (math.floor(math.log10(reach or 1)) - 1)


def _shown(value: float, step: Decimal, rounding: str | None = None) -> str:
    return f"{((Decimal(value) / step).to_integral_value(rounding) * step + 0).normalize():f}"


def _span(values: Sequence[float], step: Decimal) -> str:
    return f"{_shown(min(values), step)} .. {_shown(max(values), step)}"
