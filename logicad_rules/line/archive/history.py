"""Reading the archive: searches, and how a product has fared of late."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from logicad_rules import Verdict
from logicad_rules.language.diagnostics import printable
from logicad_rules.line.archive.store import Archive

RECENT = 1000
_PAGE = 200
_ROWS = """
    SELECT id, results.product, outcome, label, json, photos.name, external, setup, bits
    FROM results JOIN records ON records.result = id LEFT JOIN photos ON photos.result = id
    LEFT JOIN reviews ON reviews.result = id LEFT JOIN (SELECT id AS kept, bits FROM setups) ON kept = setup
"""


@dataclass(frozen=True)
class Search:
    """A `*` in `part` stands for any text. A time without a zone is the station's."""

    product: str | None = None
    part: str | None = None
    verdict: Verdict | None = None
    rule: str | None = None
    since: datetime | None = None
    until: datetime | None = None


class Stored(NamedTuple):
    """`fields` are the JSON of `check`, after those that the archive adds."""

    fields: dict[str, Any]
    photo: Path | None
    external: str | None
    setup: int | None
    bits: int | None


class History:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def get(self, number: int) -> Stored | None:
        return next(iter(self._rows("WHERE id = ?", [number])), None)

    def following(self, number: int, limit: int) -> list[Stored]:
        """Those that were stored next, oldest first."""
        return self._rows(
            "WHERE id > ? AND id <= ? ORDER BY id LIMIT ?", [number, self._archive.newest, limit]
        )

    def page(self, search: Search, before: int | None = None, limit: int = _PAGE) -> list[Stored]:
        """Newest first, starting after the result `before`."""
        # SQLite has no statistics to choose by, so the narrowest index is named.
        is_pattern = "*" in (search.part or "")
        if search.part and not is_pattern:
            table, time, number = "results INDEXED BY results_by_part", "time", "id"
        elif search.rule:
            table, time, number = "violations v CROSS JOIN results ON id = result", "v.time", "result"
        else:
            index = "verdict" if search.verdict else "product" if search.product else "time"
            table, time, number = f"results INDEXED BY results_by_{index}", "time", "id"
        broke = (
            "rule = ?"
            if number == "result"
            else "EXISTS (SELECT 1 FROM violations WHERE result = id AND rule = ?)"
        )
        part = search.part and printable(search.part)
        wanted = {
            # A pattern is tried on every row, and rules out the most, so it comes first.
            "part GLOB ?" if is_pattern else "part = ?": _glob(part) if part and is_pattern else part,
            "product = ?": search.product and printable(search.product),
            "verdict = ?": search.verdict,
            broke: search.rule and printable(search.rule),
            f"{time} >= ?": search.since and _seconds(search.since),
            f"{time} < ?": search.until and _seconds(search.until),
            f"({time}, {number}) < (SELECT time, id FROM results WHERE id = ?)": before,
        }
        conditions = {condition: value for condition, value in wanted.items() if value not in (None, "")}
        where = " AND ".join(conditions) or "TRUE"
        found = f"SELECT id FROM {table} WHERE {where} ORDER BY {time} DESC, {number} DESC LIMIT ?"
        return self._rows(f"WHERE id IN ({found}) ORDER BY time DESC, id DESC", [*conditions.values(), limit])

    def all(self, search: Search, before: int | None = None) -> Iterator[Stored]:
        while page := self.page(search, before):
            yield from page
            before = page[-1].fields["id"]

    def recent(self, product: str) -> tuple[Counter[str], Counter[str]]:
        """The verdicts of the product's last results, and the reasons of those that did not pass."""
        with self._archive.reading() as db:
            rows = db.execute(
                "SELECT id, verdict, coalesce(rule, outcome, verdict) "
                "FROM (SELECT * FROM results WHERE product = ? ORDER BY time DESC LIMIT ?) "
                "LEFT JOIN violations ON result = id",
                [product, RECENT],
            ).fetchall()
        verdicts = Counter({number: verdict for number, verdict, _ in rows}.values())
        return verdicts, Counter(reason for _, verdict, reason in rows if verdict != Verdict.NORMAL)

    def _rows(self, clauses: str, values: list[Any]) -> list[Stored]:
        with self._archive.reading() as db:
            rows = db.execute(_ROWS + clauses, values).fetchall()
        return [self._stored(*row) for row in rows]

    def _stored(
        self, number: int, product: str, outcome: str, label: str, record: str, photo: str | None, *more: Any
    ) -> Stored:
        own = {"id": number, "product": product, "outcome": outcome, "label": label, "has_photo": bool(photo)}
        # The archive's own fields come first, and no source's details replace them.
        return Stored(own | json.loads(record) | own, self._archive.root / photo if photo else None, *more)


def _seconds(moment: datetime) -> float:
    """The system knows no local time for the years at either end."""
    if not 1970 < moment.year < 3000:
        return math.copysign(math.inf, moment.year - 2000)
    return moment.timestamp()


def _glob(pattern: str) -> str:
    return pattern.replace("[", "[[]").replace("?", "[?]")
