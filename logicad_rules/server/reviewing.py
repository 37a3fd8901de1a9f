"""The routes by which the archive serves the editing of rules. Without `--edit` they do not exist."""

from typing import Annotated

from fastapi import APIRouter, Query

from logicad_rules.authoring.editor import Editor
from logicad_rules.line.archive.history import History, Search
from logicad_rules.line.archive.replay import Replayed, replay
from logicad_rules.line.archive.reviews import Label, Reviews
from logicad_rules.line.line import Line
from logicad_rules.server.checking import named
from logicad_rules.server.editing import Texts, draft_of
from logicad_rules.server.results import Id, stored

# Of one request. The page asks again until all is done.
REPLAY_SECONDS = 1.0


def reviewing_routes(line: Line, editor: Editor) -> APIRouter:
    routes, products = APIRouter(prefix="/edit"), line.products
    history, reviews = History(line.archive), Reviews(line.archive, products.folder)

    @routes.put("/reviews/{id}")
    def review(id: Id, label: Label | None = None) -> None:
        result = stored(history, id)
        reviews.set(named(products, result.fields["product"]), result, label)

    @routes.get("/reviews")
    def list_reviews(product: str) -> dict[str, list[str]]:
        return reviews.of(named(products, product))

    @routes.post("/replay")
    def replay_archive(
        product: str, texts: Texts, after: Annotated[int | None, Query(ge=0, lt=1 << 63)] = None
    ) -> Replayed:
        name = named(products, product).name
        if not history.page(Search(name), limit=1):
            return Replayed()
        inspector = editor.inspector(draft_of(products, product, texts))
        return replay(history, line.recorder.setups, name, inspector, after, REPLAY_SECONDS)

    return routes
