"""Which of the taught parts the good photos bear out."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from logicad_perception.discovery.marking import FoundPart, Marking
from logicad_perception.discovery.thresholds import THRESHOLDS
from logicad_perception.measures.observed import PartsObservation
from logicad_rules.sources import Value

_Photos = set[int]


def steadier(marking: Marking, seen: Sequence[PartsObservation]) -> Marking:
    """Without the parts and the kinds that waver. `seen` has each part's count, area and kind on each photo.

    The main part may be wrong on a few, as the product is located by it. If it is one thing, a neighbour or
    a stray piece may even add to its count.
    """
    main, most = marking.main_part, THRESHOLDS.strays * len(seen)
    faults = {part.name: _other_area(part, seen) | _other_count(part, seen) for part in marking.parts}
    lost = faults[main.name] if main.count > 1 else _other_area(main, seen)
    tally = Counter(photo for own in faults.values() for photo in own)
    # Where most parts are wrong at once, the photo is at fault.
    strays = lost | {photo for photo in tally if tally[photo] > len(faults) / 2}
    strays = strays if len(strays) <= most else set()
    shaky = [name for name, own in faults.items() if own - strays and (name != main.name or len(lost) > most)]
    usual = [each for photo, each in enumerate(seen) if photo not in strays]
    unclear = [part.name for part in marking.parts if part.kinds and not _has_clear_kinds(part, usual)]
    # The main part may waver only because a shaky one takes its pixels.
    return marking.without([name for name in shaky if name != main.name] or shaky).without_kinds(unclear)


def _column(measure: str, part: FoundPart, seen: Sequence[PartsObservation]) -> list[Value | None]:
    """None where it is undefined, or where a count or a kind is in doubt."""
    return [
        next(
            (
                value
                for entry, value in each.values.items()
                if entry[:2] == (measure, (part.name,)) and (measure == "area" or entry not in each.doubtful)
            ),
            None,
        )
        for each in seen
    ]


def _other_area(part: FoundPart, seen: Sequence[PartsObservation]) -> _Photos:
    """For its kind. A photo that is unfit to measure is among them."""
    areas = [float(each or 0) for each in _column("area", part, seen)]
    kinds = _column("kind", part, seen)
    usual = {kind: median(a for a, own in zip(areas, kinds, strict=True) if own == kind) for kind in kinds}
    return {
        photo
        for photo, (area, kind) in enumerate(zip(areas, kinds, strict=True))
        if seen[photo].flaw
        or not usual[kind] / THRESHOLDS.steady_area < area < usual[kind] * THRESHOLDS.steady_area
    }


def _other_count(part: FoundPart, seen: Sequence[PartsObservation]) -> _Photos:
    return {photo for photo, count in enumerate(_column("count", part, seen)) if count != part.count}


def _has_clear_kinds(part: FoundPart, seen: Sequence[PartsObservation]) -> bool:
    """A colour that merely drifts leaves photos between two kinds, or has a kind on one photo alone."""
    tally = Counter(_column("kind", part, seen))
    return tally[None] <= THRESHOLDS.strays * len(seen) and all(tally[each] > 1 for each in part.kinds)
