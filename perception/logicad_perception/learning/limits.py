"""A limit for each quantity, such that all of them together rarely reject a good product."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from statistics import stdev

from logicad_perception.learning.findings import Findings, Heading, spoken
from logicad_perception.learning.positions import positions
from logicad_perception.learning.quantities import Quantity, contacts, shades, sizes
from logicad_perception.learning.samples import RISK, Table
from logicad_rules.language.diagnostics import listing


def find_limits(table: Table, findings: Findings) -> None:
    places = list(positions(table))
    quantities = [*sizes(table), *places, *contacts(table), *shades(table)]
    for quantity in quantities:
        # Bonferroni: the limits share the risk. Of those for each kind, a product meets only one.
        _limit(table, quantity, RISK / len(quantities), findings)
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
        deviation = f", sd {_shown(stdev(values), step / 10)}" if len(values) > 1 else ""
        seen = f"seen {_span(values, step)}{deviation}, n = {len(values)}"
        findings.add(heading, formula, seen, quantity.term.measures)


def _step(reach: float) -> Decimal:
    """The last of two significant digits."""
    return Decimal(10) ** (math.floor(math.log10(reach or 1)) - 1)


def _shown(value: float, step: Decimal, rounding: str | None = None) -> str:
    return f"{((Decimal(value) / step).to_integral_value(rounding) * step + 0).normalize():f}"


def _span(values: Sequence[float], step: Decimal) -> str:
    return f"{_shown(min(values), step)} .. {_shown(max(values), step)}"
