"""The routes that a line uses."""

import asyncio
import base64
import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from hashlib import sha256
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from logicad_rules import Rules, Verdict
from logicad_rules.language.diagnostics import listing, suggest
from logicad_rules.language.text import decode, tidy
from logicad_rules.report.inspection import Inspection
from logicad_rules.report.records import record
from logicad_rules.server.metrics import Metrics
from logicad_rules.server.posted import BODIES, posted
from logicad_rules.server.products import Product, Products, showing
from logicad_rules.server.schemas import Checked, Health, Refusal, RuleText, Status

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


def result_of(inspection: Inspection, warning: str | None = None) -> Response:
    fields = record(inspection)
    if warning:
        fields["warning"] = warning
    if inspection.jpeg:
        fields["overlay"] = base64.b64encode(inspection.jpeg).decode()
    status = 422 if inspection.result.verdict is Verdict.ERROR else 200
    return Response(json.dumps(fields) + "\n", status, media_type="application/json")


def rule_text_of(content: bytes, name: object) -> RuleText:
    return RuleText(text=tidy(decode(content, name)), version=sha256(content).hexdigest())


def rule_texts(rules: Rules) -> dict[str, str]:
    return {name: rule.text for name, rule in rules.theory.rules.items()}


@cache
def _threads(count: int, purpose: str) -> ThreadPoolExecutor:
    """Facts have their own, so that they do not wait behind photos."""
    return ThreadPoolExecutor(count, purpose)


def checking_routes(products: Products, metrics: Metrics, *, editing: bool) -> APIRouter:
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
        overlay: Annotated[bool, Query(description="Add the photo with its parts and faults drawn")] = False,
        fix: Annotated[bool, Query(description="Add the smallest repair")] = False,
        trial: Annotated[bool, Query(description="Leave it out of the metrics")] = False,
    ) -> Response:
        """Judge one photo, or one scene of facts."""
        started = time.perf_counter()
        served = named(products, product)
        item = await posted(request, id)
        state = served.state
        if not (inspector := state.inspector):
            raise HTTPException(
                503, f"`{served.name}` has no rules yet: {state.problem or 'they are loading'}"
            )
        pool = (_FACTS_AT_ONCE, "facts") if item.facts is not None else (inspector.photos_at_once, "photos")
        inspect = showing(inspector, overlay=overlay, repair=fix).inspect
        inspection = await asyncio.wrap_future(_threads(*pool).submit(inspect, item))
        if not trial:
            metrics.count_result(served.name, inspection.result, time.perf_counter() - started)
        return result_of(inspection, state.warning)

    @routes.get("/products/{product}/rules")
    def read_rules(product: str) -> RuleText:
        """The rule file as it is now, whether it loads or not."""
        path = named(products, product).path
        return rule_text_of(products.folder.read(path), path)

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
        ok = all(each.rules_sha256 and not each.problem for each in statuses)
        return Health(ok=ok, editing=editing, products=statuses)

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
    condition, inspector, problem = product.state
    return Status(
        name=product.name,
        file=product.path.name,
        status=condition,
        rules_sha256=inspector.rules.sha256 if inspector else None,
        rules=rule_texts(inspector.rules) if inspector else {},
        problem=problem,
    )
