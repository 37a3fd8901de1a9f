"""The routes that read the archive."""

import base64
import io
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response
from fastapi.responses import FileResponse, StreamingResponse
from PIL import ImageDraw

from logicad_rules import LogicadError
from logicad_rules.errors import needing
from logicad_rules.line.archive.history import History, Search, Stored
from logicad_rules.line.line import Line
from logicad_rules.report.records import csv_row
from logicad_rules.report.view import Finding
from logicad_rules.server.checking import named

Id = Annotated[int, Path(ge=0, lt=1 << 63)]

_COLUMNS = ("id", "checked_at", "product", "input", "verdict", "outcome", "label", "summary", "rules_sha256")
_SHOWN_SIDE = 1600
_TOP_REASONS = 6


def stored(history: History, number: int) -> Stored:
    if result := history.get(number):
        return result
    raise HTTPException(404, f"the archive has no result {number}")


def result_routes(line: Line) -> APIRouter:
    routes, history = APIRouter(), History(line.archive)

    def spelled(search: Annotated[Search, Depends()]) -> Search:
        """A product goes by the same spellings as in the other routes. One that is gone has only its own."""
        product = line.products.find(search.product or "")
        return replace(search, product=product.name) if product else search

    @routes.get("/results")
    def list_results(
        search: Annotated[Search, Depends(spelled)],
        before: Annotated[int | None, Query(ge=0, lt=1 << 63, description="The last page's `next`")] = None,
        limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    ) -> Response:
        """A page of `results`, newest first, and `next` if there are more."""
        found = [each.fields for each in history.page(search, before, limit + 1)]
        return _json({"results": found[:limit], "next": found[limit - 1]["id"] if found[limit:] else None})

    @routes.get("/results.{format}")
    def export_results(
        search: Annotated[Search, Depends(spelled)], format: Literal["csv", "jsonl"]
    ) -> StreamingResponse:
        """All that the search finds."""
        lines = (
            _csv(history.all(search))
            if format == "csv"
            else (f"{json.dumps(each.fields)}\n" for each in history.all(search))
        )
        media_type = "text/csv" if format == "csv" else "application/jsonl"
        return StreamingResponse(
            _in_chunks(lines), headers=_download(f"results.{format}"), media_type=media_type
        )

    @routes.get("/results/{id}")
    def read_result(
        id: Id, overlay: Annotated[bool, Query(description="Add the photo with its faults drawn")] = False
    ) -> Response:
        result = stored(history, id)
        return _json(result.fields | (_overlay(result) if overlay else {}))

    @routes.get("/results/{id}/photo")
    def read_photo(id: Id) -> FileResponse:
        photo = stored(history, id).photo
        if not (photo and photo.is_file()):
            raise HTTPException(404, f"the archive has no photo of the result {id}")
        return FileResponse(photo, filename=f"{id}{photo.suffix}")

    @routes.get("/results/{id}/rules")
    def read_rules_of_result(id: Id) -> Response:
        """The rule files and references that judged it, as a ZIP file."""
        if not (setup := stored(history, id).setup):
            raise HTTPException(404, f"no rules in force judged the result {id}")
        return Response(
            line.recorder.setups.zipped(setup), 200, _download(f"{id}-rules.zip"), "application/zip"
        )

    @routes.get("/products/{product}/yield")
    def read_yield(product: str) -> dict[str, dict[str, int]]:
        """The `verdicts` of the product's last 1,000 results, and the top `reasons` for not passing."""
        verdicts, reasons = history.recent(named(line.products, product).name)
        return {"verdicts": dict(verdicts), "reasons": dict(reasons.most_common(_TOP_REASONS))}

    return routes


def _json(value: object) -> Response:
    return Response(json.dumps(value) + "\n", media_type="application/json")


def _download(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _csv(results: Iterator[Stored]) -> Iterator[str]:
    # Excel takes a file for UTF-8 only by its byte-order mark.
    yield "\ufeff" + csv_row([*_COLUMNS, "rules", "facts"])
    for fields, *_ in results:
        rules = {rule: None for violation in fields["violations"] for rule in violation["rules"]}
        yield csv_row([*map(fields.get, _COLUMNS), " ".join(rules), "; ".join(fields["facts"])])


def _in_chunks(lines: Iterator[str]) -> Iterator[str]:
    """Each item of a response is a trip to another thread."""
    for first in lines:
        yield first + "".join(islice(lines, 200))


def _overlay(result: Stored) -> dict[str, Any]:
    with needing("showing photos", "vision"):
        from logicad_perception.image import load_photo
        from logicad_rules.report.overlay import colour_of
    try:
        photo = load_photo(result.photo, result.bits) if result.photo else None
    except LogicadError:
        photo = None
    if not photo:
        return {}
    photo.thumbnail((_SHOWN_SIDE, _SHOWN_SIDE))
    for finding in result.fields.get("findings", ()):
        for box in finding["boxes"]:
            corners = [share * side for share, side in zip(box, 2 * photo.size, strict=True)]
            colour = colour_of(Finding(finding["kind"]))
            ImageDraw.Draw(photo).rectangle(corners, outline=colour, width=max(2, photo.width // 250))
    photo.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return {"overlay": base64.b64encode(jpeg.getvalue()).decode()}
