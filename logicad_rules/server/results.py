"""The routes that read the archive."""

import base64
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response
from fastapi.responses import FileResponse, StreamingResponse

from logicad_rules.line.archive.export import csv_lines, overlay_of
from logicad_rules.line.archive.history import History, Search, Stored
from logicad_rules.line.line import Line
from logicad_rules.server.checking import named

Id = Annotated[int, Path(ge=0, lt=1 << 63)]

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
        found = history.all(search)
        lines = csv_lines(found) if format == "csv" else (f"{json.dumps(each.fields)}\n" for each in found)
        media_type = "text/csv" if format == "csv" else "application/jsonl"
        return StreamingResponse(
            _in_chunks(lines), headers=_download(f"results.{format}"), media_type=media_type
        )

    @routes.get("/results/{id}")
    def read_result(
        id: Id, overlay: Annotated[bool, Query(description="Add the photo with its faults drawn")] = False
    ) -> Response:
        result = stored(history, id)
        jpeg = overlay_of(result) if overlay else None
        return _json(result.fields | ({"overlay": base64.b64encode(jpeg).decode()} if jpeg else {}))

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


def _in_chunks(lines: Iterator[str]) -> Iterator[str]:
    """Each item of a response is a trip to another thread."""
    for first in lines:
        yield first + "".join(islice(lines, 200))
