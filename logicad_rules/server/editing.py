"""The routes behind the page's editing. Without `--edit` they do not exist."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Base64Bytes, BaseModel, Field

from logicad_rules import limits
from logicad_rules.inspection.inputs import Input
from logicad_rules.language.text import tidy
from logicad_rules.server.checking import named, result_of
from logicad_rules.server.drafts import Drafts
from logicad_rules.server.markup import Drawn, Markup
from logicad_rules.server.photos import MOST_PHOTOS, Photos
from logicad_rules.server.products import Products
from logicad_rules.server.schemas import RuleText


class Start(BaseModel):
    name: str = Field(max_length=60)
    folder: str


class Draft(BaseModel):
    text: str = Field(max_length=limits.RULE_FILE_BYTES)


class Change(Draft):
    """`box` is added, or replaces `old`. An `old` alone is deleted."""

    box: Drawn | None = None
    old: Drawn | None = None
    add_reference: str | None = None
    remove_reference: str | None = None


class OnPhotos(Draft):
    photos: list[str] = Field(min_length=1, max_length=MOST_PHOTOS)


class Trial(Draft):
    """A photo of this `name` in the folder, unless the `photo` itself or `facts` are given."""

    name: str
    photo: Base64Bytes | None = None
    facts: str | None = None


def editing_routes(products: Products) -> APIRouter:
    routes = APIRouter(prefix="/edit")
    drafts = Drafts(products)

    def path_of(product: str) -> Path:
        return named(products, product).path

    def photos_of(product: str | None = None) -> Photos:
        return Photos.beside(products.folder, path_of(product) if product else None)

    @routes.get("/folders")
    def list_folders(product: str | None = None) -> dict[str, int]:
        return photos_of(product).folders()

    @routes.get("/photos")
    def list_photos(product: str, folder: str) -> list[str]:
        return photos_of(product).within(folder)

    @routes.get("/photo")
    def show_photo(product: str, name: str, side: Annotated[int | None, Query(gt=0)] = None) -> Response:
        return Response(photos_of(product).jpeg(name, side), media_type="image/jpeg")

    @routes.put("/photo")
    async def add_photo(request: Request, product: str, name: str) -> dict[str, str]:
        return {"folder": await run_in_threadpool(drafts.add_photo, product, name, await request.body())}

    @routes.post("/products", status_code=201)
    def start(new: Start) -> dict[str, str]:
        return {"name": drafts.start(new.name, new.folder).name}

    @routes.post("/change")
    def change(product: str, wish: Change) -> dict[str, Any]:
        markup = Markup(tidy(wish.text))
        index = markup.index_of(wish.old) if wish.old else None
        if wish.box:
            markup = markup.with_box(wish.box, index)
        elif index is not None:
            markup = markup.without_box(index)
        if wish.add_reference:
            markup = markup.with_reference(wish.add_reference)
        if wish.remove_reference:
            markup = markup.without_reference(wish.remove_reference)
        return drafts.outline(path_of(product), markup)

    @routes.post("/masks")
    def masks(product: str, draft: OnPhotos) -> list[dict[str, Any]]:
        return drafts.masks(path_of(product), draft.text, draft.photos[0])

    @routes.post("/learn")
    def learn(product: str, draft: OnPhotos) -> dict[str, Any]:
        text, notes = drafts.learn(path_of(product), draft.text, draft.photos)
        return {"text": text, "notes": notes}

    @routes.post("/try")
    def try_on(product: str, trial: Trial) -> Response:
        if trial.facts is not None:
            item = Input(trial.name, trial.facts)
        else:
            item = Input(
                trial.name, photo=photos_of(product).path(trial.name) if trial.photo is None else trial.photo
            )
        return result_of(drafts.try_on(path_of(product), trial.text, item))

    @routes.put("/rules")
    def save_rules(product: str, draft: RuleText) -> RuleText:
        return drafts.save(path_of(product), RuleText(text=tidy(draft.text), version=draft.version))

    return routes
