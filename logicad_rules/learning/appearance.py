"""Limits on how the parts and the rest of the product look, and on where the product lies.

Each good photo was measured as if it were new, against the others. The limits rest on quantiles, so that a
stray among the photos does not move them.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import fmean, median, quantiles

from logicad_rules.learning.findings import Findings, Heading, spoken
from logicad_rules.learning.samples import FEWEST, Table
from logicad_rules.learning.spread import rounded
from logicad_rules.learning.terms import Guard, Measured, Range, of

_MAPS = ("unlike", "missing")
_POSE = ("product_x", "product_y", "product_angle")
KNOWN_DEFECTS = ("known_defect", "known_defect_rest")
APPEARANCE_MEASURES = frozenset(
    {*_MAPS, *(f"{each}_rest" for each in _MAPS), *KNOWN_DEFECTS, "discolour", "misprint", "turn", *_POSE}
)

# A score's logarithm may lie this many deviations above its median. What is missing mostly looks unlike the
# good photos too, and dust lies around the parts, so those two scores get more. A known defect is a second
# chance of a false reject, and must be a smaller one.
_DEVIATIONS = 2.5
_LENIENCE, _LENIENCE_OF_REST = {"unlike": 0, "missing": 1.5, "known_defect": 0.7}, 3
# Twenty photos tell a deviation only roughly, so the one that products tend to have gets a share in it.
_USUAL_DEVIATION, _USUAL_SHARE = 0.15, 0.35
# No limit is under what a good product's worst patch typically scores. A calm part may well have that patch,
# and the more parts there are, the more chances a good product has to fail.
_LEAST_SCORE, _LEAST_OF_PART = 1, 1.2
# The deviations from a normal distribution's median to its last decile.
_DECILE = 1.28
# In ΔE and in correlation, what other light and a slip of the outline can do however steady the photos are.
_LEAST_COLOUR, _LEAST_MISPRINT = 4.5, 0.15
# A part whose good photos correlate worse than 1 less this has no one print.
_STEADY_PRINT = 0.1
# Nor has one that fills less of its rectangle, as its outline would pass for print, or is fewer pixels wide.
_RECTANGULAR, _PRINT_SIDE = 0.85, 64
# A photo is odd at this many times a limit. Scores have long tails, and the bank needs its rare good looks.
_ODD, _ODD_SCORE = 1.5, 2
# The product keeps its place or angle if so many deviations come to less than the most, which are a share of
# the photo and degrees. It may always move by a share of its size, and turn a little.
_POSE_DEVIATIONS, _MOST_SHIFT, _MOST_TURN, _LEAST_SHIFT, _LEAST_TURN = 6, 0.35, 45, 0.5, 20


def find_appearance(table: Table, findings: Findings) -> None:
    limit = partial(_limit, table, findings)
    marked = [part for part in table.file.parts.values() if not part.selection]
    for part in marked:
        name, what = part.name, spoken(part.name)
        there = (Range(of("area", name), 0.001),) if part.bulk else (Range(of("count", name), 1),)
        _find_print(table, findings, name, Heading("", "", table.presence([name])))
        limit(
            Heading(f"{name}_colour", f"The {what} has its usual colour", there),
            of("discolour", name),
            _colour,
        )
        for measure, heading in _headings(name, what, there).items():
            limit(heading, of(measure, name), partial(_score, _LENIENCE[measure], _LEAST_OF_PART))
    has_parts = bool(table.file.parts)
    for measure, heading in _headings("product", f"{'rest of the ' * has_parts}product", ()).items():
        more = _LENIENCE[measure] + _LENIENCE_OF_REST * has_parts
        limit(heading, of(f"{measure}_rest"), partial(_score, more, _LEAST_SCORE))
    _find_pose(table, findings)


def _headings(name: str, what: str, when: tuple[Guard, ...]) -> dict[str, Heading]:
    looks = Heading(f"{name}_looks", f"The {what} looks like the good ones", when)
    sound = Heading(f"{name}_defects", f"The {what} has no defect that the bad photos show", when)
    return {"unlike": looks, "missing": looks, "known_defect": sound}


def _limit(
    table: Table,
    findings: Findings,
    heading: Heading,
    term: Measured,
    bound: Callable[[Sequence[float]], float],
) -> None:
    values = _by_photo(table, term)
    if len(values) < FEWEST:
        return
    high, usual = bound(list(values.values())), median(values.values())
    # In other light or sharpness, a typical good photo must still have half of its room.
    for augmentation in {each.augmentation for each in table.samples} - {None}:
        moved = [
            term.number(each.augmented) or 0 for each in table.samples if each.augmentation == augmentation
        ]
        high = max(high, 2 * median(moved) - usual) if len(moved) > 2 else high
    seen = f"median {usual:.2f}, at most {max(values.values()):.2f}, n = {len(values)}"
    findings.add(heading, rounded(Range(term, high=high), high / 10), seen)
    _name_odd(table, findings, term, {name: value / high / _ODD_SCORE for name, value in values.items()})


def _by_photo(table: Table, term: Measured) -> dict[str, float]:
    return {each.name: value for each in table.samples if (value := term.number(each.values)) is not None}


def _name_odd(table: Table, findings: Findings, term: Measured, excess: Mapping[str, float]) -> None:
    """The photos whose excess is over 1, as far as there may be exceptions."""
    odd = [each for each in table.samples if not each.trusted and excess.get(each.name, 0) > each.tolerance]
    odd.sort(key=lambda each: -excess[each.name])
    usual = table.typical(term)
    findings.name_odd(
        {
            each.name: f"`{term}` is {each.values[term]:.3g}, not about {usual:.3g}"
            for each in odd[: table.exceptions]
        }
    )


def _score(more: float, least: float, values: Sequence[float]) -> float:
    """With `more` deviations, which raise the `least` limit too."""
    usual = max(median(values), 0.01)
    own = math.log(max(_decile(values), usual) / usual) / _DECILE
    deviation = own + _USUAL_SHARE * (_USUAL_DEVIATION - own)
    return max(usual * math.exp((_DEVIATIONS + more) * deviation), least * math.exp(more * _USUAL_DEVIATION))


def _colour(values: Sequence[float]) -> float:
    return math.hypot(_LEAST_COLOUR, 2 * _high(values))


def _high(values: Sequence[float]) -> float:
    """The value that lies one deviation above the median, if they are normal."""
    return min(quantiles(values, n=6, method="inclusive")[-1], _decile(values))


def _decile(values: Sequence[float]) -> float:
    """The highest value alone never sets it."""
    return min(quantiles(values, n=10, method="inclusive")[-1], sorted(values)[-2])


def _find_print(table: Table, findings: Findings, part: str, guarded: Heading) -> None:
    misprints = [float(each) for each in table.column("misprint", part)]
    if (
        not table.is_single(table.file.parts[part])
        or len(misprints) < FEWEST
        or _decile(misprints) > _STEADY_PRINT
    ):
        return
    area, length, breadth = (table.typical(of(each, part)) for each in ("area", "length", "breadth"))
    if area < max(
        _RECTANGULAR * length * breadth, (_PRINT_SIDE * (table.file.millimetres_per_pixel or 1)) ** 2
    ):
        return
    what = spoken(part)
    if table.usual("turn", part) == 0:
        upright = guarded._replace(name=f"{part}_upright", text=f"The {what} is the right way up")
        findings.add(upright, Range(of("turn", part), 0, 0), f"always, n = {len(misprints)}")
        turned = [each for each in table.samples if each.values.get(of("turn", part))]
        findings.name_odd({each.name: f"`{part}` is turned" for each in turned})
    heading = guarded._replace(name=f"{part}_print", text=f"The {what} has its usual print")
    _limit(table, findings, heading, of("misprint", part), lambda values: _LEAST_MISPRINT + 2 * _high(values))


def _find_pose(table: Table, findings: Findings) -> None:
    size = math.sqrt(sum(table.typical(of("area", part.name)) for part in table.parts if not part.selection))
    place = Heading("product_place", "The product lies where it usually does")
    angle = Heading("product_angle", "The product is turned as it usually is")
    for measure in _POSE:
        heading, least, most = (
            (angle, _LEAST_TURN, _MOST_TURN)
            if measure == "product_angle"
            else (place, max(_LEAST_SHIFT * size, table.side / 10), _MOST_SHIFT * table.side)
        )
        term = of(measure)
        values = _by_photo(table, term)
        if len(values) < FEWEST:
            continue
        usual = median(values.values())
        away = sorted(abs(value - usual) for value in values.values())
        # The farthest tenth may be strays.
        nearer = away[: -math.ceil(len(away) / 10)]
        reach = _POSE_DEVIATIONS * math.sqrt(fmean(each**2 for each in nearer))
        if reach >= most:
            continue
        reach = max(reach, least)
        _name_odd(table, findings, term, {name: abs(value - usual) / reach for name, value in values.items()})
        if (reach := max(reach, _ODD * away[-1])) < 2 * max(most, least):
            seen = f"seen {min(values.values()):.3g} .. {max(values.values()):.3g}, n = {len(values)}"
            findings.add(heading, rounded(Range(term, usual - reach, usual + reach), reach), seen)
