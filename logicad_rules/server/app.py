"""The service, put together."""

import mimetypes
from functools import partial
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from logicad_rules import LogicadError
from logicad_rules.authoring.editor import Editor
from logicad_rules.authoring.rule_files import Conflict
from logicad_rules.line.folder import Folder, Forbidden
from logicad_rules.line.line import Line
from logicad_rules.line.products import NotReady, Products
from logicad_rules.server.checking import checking_routes
from logicad_rules.server.editing import editing_routes
from logicad_rules.server.guard import Access, Guard, refusal
from logicad_rules.server.metrics import Metrics
from logicad_rules.server.posted import first_mistake
from logicad_rules.server.results import result_routes
from logicad_rules.server.reviewing import reviewing_routes
from logicad_rules.server.schemas import Refusal

_STATIC = Path(__file__).with_name("static")
_THEME = _STATIC.parents[1] / "report" / "templates" / "theme.css"
_STATUSES = {Forbidden: 403, Conflict: 409, NotReady: 503, LogicadError: 400, Exception: 500}


def make_app(
    products: Products, access: Access, *, editing: bool = False, line: Line | None = None
) -> ASGIApp:
    app = FastAPI(
        title="logicad-rules",
        summary="Explainable visual inspection by rules.",
        version=version("logicad-rules"),
        # FastAPI's own pages load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": Refusal, "description": "The request is refused"}},
        generate_unique_id_function=lambda route: route.name,
    )
    # Windows takes these from its registry, which may say `text/plain`. A browser then refuses the files.
    for ending, media_type in {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}.items():
        mimetypes.add_type(media_type, ending)
    metrics = Metrics()
    app.include_router(checking_routes(products, metrics, line, editing=editing))
    if editing:
        editor = Editor(products)
        app.include_router(editing_routes(editor), include_in_schema=False)
        if line:
            app.include_router(reviewing_routes(line, editor), include_in_schema=False)
    if line:
        app.include_router(result_routes(line))
        if line.station:
            line.station.listeners.append(metrics.count_result)
    app.get("/", include_in_schema=False)(lambda: FileResponse(_STATIC / "index.html"))
    app.get("/static/theme.css", include_in_schema=False)(lambda: FileResponse(_THEME))
    app.mount("/static", StaticFiles(directory=_STATIC))
    for expected in (HTTPException, RequestValidationError, OSError, ClientDisconnect, *_STATUSES):
        app.add_exception_handler(expected, partial(_explain, products.folder))
    if access.token:
        description = app.openapi()
        description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"token": []}]
    guard = Guard(app, access, metrics.count_status)
    metrics.queue.set_function(lambda: guard.in_hand)
    return guard


async def _explain(folder: Folder, _: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return refusal(error)
        case RequestValidationError():
            status, message = 400, first_mistake(error.errors())
        case ClientDisconnect():
            status, message = 400, "the upload was cut off"
        case OSError():
            status, message = 500, folder.plainly(f"`{error.filename}`: {error.strerror}")
        case _:
            status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
            message = folder.plainly(error)
    return refusal(HTTPException(status, message))
