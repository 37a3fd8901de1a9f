"""What other rules would have made of a product's past results."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from logicad_rules import Inspection, Inspector, Verdict
from logicad_rules.inspection.inputs import Input
from logicad_rules.line.archive.history import History, Search, Stored
from logicad_rules.line.archive.setups import FactsKey, Setups

# Rejects come first, as it is among them that new passes are. An error says nothing about rules.
_ORDER = (Verdict.ANOMALOUS, Verdict.UNKNOWN, Verdict.NORMAL)


@dataclass
class Replayed:
    """`skipped` need their photos, which are gone. `next` is where to go on, unless all is done."""

    count: int = 0
    skipped: int = 0
    changes: list[dict[str, Any]] = field(default_factory=list)
    next: int | None = None


def replay(
    history: History, setups: Setups, product: str, inspector: Inspector, after: int | None, seconds: float
) -> Replayed:
    """Works for about `seconds`. Stored facts serve where they are all that the rules need of a photo."""
    facts_key, replayed, deadline = FactsKey.of(inspector), Replayed(), time.monotonic() + seconds

    @cache
    def has_facts(setup: int | None) -> bool:
        return setup is not None and setups.facts_key(setup).covers(facts_key)

    for past in _in_order(history, product, after):
        if past.external is None or has_facts(past.setup):
            item = Input("replay", "\n".join(past.fields["facts"]))
        elif past.photo and past.photo.is_file():
            item = Input("replay", past.external, past.photo)
        else:
            replayed.skipped += 1
            item = None
        if item:
            replayed.count += 1
            replayed.changes += _change(past.fields, inspector.inspect(item))
        if time.monotonic() >= deadline:
            replayed.next = past.fields["id"]
            break
    replayed.changes.sort(key=lambda change: change["verdict"] != Verdict.NORMAL)
    return replayed


def _in_order(history: History, product: str, after: int | None) -> Iterator[Stored]:
    last = history.get(after) if after else None
    for verdict in _ORDER[_ORDER.index(last.fields["verdict"]) if last else 0 :]:
        yield from history.all(Search(product, verdict=verdict), last and after)
        last = None


def _change(past: dict[str, Any], now: Inspection) -> list[dict[str, Any]]:
    # A pass that was held back, as by a timeout, was a pass as far as the rules go.
    was = Verdict.NORMAL if past["reason"] and past["reason"] == past.get("warning") else past["verdict"]
    if now.verdict == was:
        return []
    known = {name: past[name] for name in ("id", "input", "checked_at", "label")}
    return [known | {"was": was, "verdict": now.verdict, "summary": now.summary or past.get("summary")}]
