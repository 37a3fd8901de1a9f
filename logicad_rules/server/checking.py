"""The routes that a line uses, and those behind the operator's screen."""

import asyncio
import base64
import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from logicad_rules import Inspection, Verdict
from logicad_rules.authoring.rule_files import RuleText, rule_text
from logicad_rules.inspection.inputs import Input
from logicad_rules.language.diagnostics import listing, suggest
from logicad_rules.line.line import Line
from logicad_rules.line.products import Product, Products, State
from logicad_rules.line.teaching import teaching
from logicad_rules.server.metrics import Metrics
from logicad_rules.server.posted import BODIES, posted
from logicad_rules.server.schemas import Checked, Health, Refusal, Status

_FACTS_AT_ONCE = 2
_OTHER_ANSWERS: dict[int | str, dict[str, Any]] = {
    422: {"model": Checked, "description": "The verdict `error`: the input or a service is unusable"},
    503: {"model": Refusal, "description": "The queue is full, or the product has no rules that load"},
}


def named(products: Products, name: str) -> Product:
    if product := products.find(name):
        return product
    names = [each.name for each in products]
    hint = suggest(name, names, f"served are {listing(names) or 'none'}")
    raise HTTPException(404, f"there is no product `{name}`; {hint}")


def result_of(inspection: Inspection, **more: str) -> Response:
    fields = inspection.to_dict() | more
    if inspection.jpeg:
        fields["overlay"] = base64.b64encode(inspection.jpeg).decode()
    status = 422 if inspection.verdict is Verdict.ERROR else 200
    return Response(json.dumps(fields) + "\n", status, media_type="application/json")


@cache
def _threads(count: int, purpose: str) -> ThreadPoolExecutor:
    """Facts have their own, so that they do not wait behind photos."""
    return ThreadPoolExecutor(count, purpose)


async def _inspect(
    product: Product, item: Input, *, repair: bool, overlay: bool, text: bool = True, line: Line | None = None
) -> tuple[Inspection, State]:
    def work() -> tuple[Inspection, State]:
        inspection, state = (
            line.check(product, item, repair=repair) if line else product.inspect(item, repair=repair)
        )
        return inspection.drawn(text=text) if overlay else inspection, state

    inspector = product.inspector
    pool = (
        (inspector.photos_at_once, "photos")
        if inspector and item.needs_perception
        else (_FACTS_AT_ONCE, "facts")
    )
    return await asyncio.wrap_future(_threads(*pool).submit(work))


def checking_routes(products: Products, metrics: Metrics, line: Line | None, *, editing: bool) -> APIRouter:
    routes = APIRouter()

    @routes.post(
        "/products/{product}/check",
        response_model=Checked,
        responses=_OTHER_ANSWERS,
        openapi_extra={"requestBody": BODIES},
    )
    async def check(
        request: Request,
        product: str,
        id: Annotated[str | None, Query(description="The caller's name for this part")] = None,
        facts: Annotated[str | None, Query(description="External facts, beside a photo")] = None,
        overlay: Annotated[bool, Query(description="Add the photo with its parts and faults drawn")] = False,
        fix: Annotated[bool, Query(description="Add the smallest repair")] = False,
        trial: Annotated[bool, Query(description="Leave it out of the metrics and the archive")] = False,
    ) -> Response:
        """Judge one photo, or one scene of facts."""
        started = time.perf_counter()
        served = named(products, product)
        item = await posted(request, id, facts)
        inspection, _ = await _inspect(
            served, item, repair=fix, overlay=overlay, line=None if trial else line
        )
        if not trial:
            metrics.count_result(served.name, inspection, time.perf_counter() - started)
        return result_of(inspection)

    @routes.post("/products/{product}/try", include_in_schema=False)
    async def try_on(request: Request, product: str) -> Response:
        served = named(products, product)
        inspection, state = await _inspect(
            served, await posted(request), repair=True, overlay=True, text=False
        )
        return result_of(inspection, revision=state.revision)

    @routes.get("/products/{product}/rules")
    def read_rules(product: str) -> RuleText:
        """The rule file as it is now, whether it loads or not."""
        path = named(products, product).path
        return rule_text(products.folder.read(path), path)

    @routes.get("/products/{product}/rules/in-force")
    def read_rules_in_force(product: str) -> list[dict[str, str]]:
        """The `file` name and `text` of the rules that judge now, and of their includes."""
        inspector = named(products, product).inspector
        sources = inspector.rules.file.sources if inspector else ()
        return [{"file": source.path.name, "text": source.text} for source in sources]

    @routes.get("/health", responses={503: {"model": Health, "description": "A product is not ready"}})
    async def health(response: Response) -> Health:
        """Whether each product is judged by what its files say."""
        status = await list_products()
        response.status_code = 200 if status.ok else 503
        return status

    @routes.get("/products")
    async def list_products() -> Health:
        """The same as `/health`, always with the status 200."""
        statuses = [_status(product) for product in products]
        station = line.status() if line else None
        ok = all(each.status == "ready" for each in statuses) and (not station or station.ready)
        return Health(ok=ok, editing=editing, activity=teaching.progress, products=statuses, line=station)

    @routes.get("/alive")
    async def alive() -> dict[str, bool]:
        """Whether the process answers. It needs no token."""
        return {"alive": True}

    @routes.get("/metrics", response_class=Response)
    async def read_metrics() -> Response:
        """Counters for Prometheus."""
        return Response(metrics.text(products), media_type=CONTENT_TYPE_LATEST)

    return routes


def _status(product: Product) -> Status:
    state = product.state
    rules = state.inspector.rules if state.inspector else None
    return Status(
        name=product.name,
        file=product.path.name,
        status=state.condition,
        rules_sha256=rules.sha256 if rules else None,
        rules={name: rule.text for name, rule in rules.theory.rules.items()} if rules else {},
        external=sorted(state.inspector.perception.external) if state.inspector else [],
        problem=state.problem,
        revision=state.revision,
    )
