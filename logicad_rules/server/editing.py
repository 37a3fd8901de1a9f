"""The routes behind the page's editing. Without `--edit` they do not exist."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, ValidationError

from logicad_rules import LogicadError, limits
from logicad_rules.authoring.assisting import assistance, warnings
from logicad_rules.authoring.changes import Change, changed
from logicad_rules.authoring.draft import Draft
from logicad_rules.authoring.editor import Editor
from logicad_rules.authoring.learning import discovered_parts, learned_rules, traced_masks
from logicad_rules.authoring.photos import MOST_PHOTOS, Photos
from logicad_rules.authoring.rule_files import RuleText
from logicad_rules.inspection.inputs import Input
from logicad_rules.language.text import tidy
from logicad_rules.line.products import Products
from logicad_rules.server.checking import named, result_of
from logicad_rules.server.posted import first_mistake, from_form, read_form

Text = Annotated[str, Field(max_length=limits.RULE_FILE_BYTES)]
Names = Annotated[list[str], Field(max_length=MOST_PHOTOS)]


class Start(BaseModel):
    """The good photos are those of an `upload`, or else of a `folder` on the server."""

    name: str = Field(max_length=60)
    folder: str = "."
    upload: int | None = None


class Included(BaseModel):
    text: Text
    was: Text


class Texts(BaseModel):
    """`includes` go by their paths from the served folder."""

    text: Text
    includes: dict[str, Included] = {}


class Changing(Texts, Change):
    pass


class AtOffset(Texts):
    offset: int = Field(ge=0)


class OnReference(Texts):
    photo: str


class OnFolder(Texts):
    folder: str


class Learning(Texts):
    """The arguments of `learn`."""

    photos: Names = []
    good: Names = []
    bad: Names = []
    force: bool = False


class Saving(Texts):
    version: str


def draft_of(products: Products, product: str, texts: Texts) -> Draft:
    folder = products.folder
    includes = {
        folder.readable(folder.root / name).resolve(): tidy(each.text)
        for name, each in texts.includes.items()
    }
    return Draft(folder, named(products, product).path, tidy(texts.text), includes)


def editing_routes(editor: Editor) -> APIRouter:
    routes = APIRouter(prefix="/edit")
    products, folder, files, uploads = editor.products, editor.products.folder, editor.files, editor.uploads

    def path_of(product: str) -> Path:
        return named(products, product).path

    def photos_of(product: str | None = None) -> Photos:
        return Photos.beside(folder, path_of(product) if product else None)

    @routes.get("/folders")
    def list_folders(product: str | None = None) -> dict[str, int]:
        return photos_of(product).folders()

    @routes.get("/photos")
    def list_photos(product: str, folder: str) -> list[str]:
        return photos_of(product).within(folder)

    @routes.get("/photo")
    def show_photo(product: str, name: str, side: Annotated[int | None, Query(gt=0)] = None) -> Response:
        return Response(photos_of(product).jpeg(name, side), media_type="image/jpeg")

    @routes.put("/uploads/{upload}")
    async def add_to_upload(request: Request, upload: int, name: str) -> None:
        await run_in_threadpool(uploads.add, upload, name, await request.body())

    @routes.post("/uploads/{upload}")
    def keep_upload(upload: int, product: str, label: Literal["good", "bad"]) -> dict[str, str]:
        return {"folder": uploads.keep(upload, photos_of(product), path_of(product).stem, label)}

    @routes.delete("/uploads/{upload}")
    def discard_upload(upload: int) -> None:
        uploads.discard(upload)

    @routes.post("/products", status_code=201)
    def start(new: Start) -> dict[str, str]:
        product, good = editor.start(new.name, new.folder, new.upload)
        return {"name": product.name, "folder": good}

    @routes.delete("/products")
    def remove(product: str) -> dict[str, str]:
        return {"kept_as": files.remove(named(products, product)).name}

    @routes.get("/rules")
    def read_rules(product: str) -> dict[str, str]:
        path = path_of(product)
        try:
            return files.read(path).model_dump()
        except LogicadError as error:
            return {"text": "", "version": "", "problem": folder.plainly(error)}

    @routes.put("/rules")
    def save_rules(product: str, saving: Saving) -> RuleText:
        were = {(folder.root / name).resolve(): each.was for name, each in saving.includes.items()}
        return editor.save(
            named(products, product), draft_of(products, product, saving), saving.version, were
        )

    @routes.post("/compare")
    def compare(product: str, texts: Texts) -> list[str]:
        return editor.compare(draft_of(products, product, texts))

    @routes.post("/change")
    def change(product: str, asked: Changing) -> dict[str, Any]:
        others = [each.path for each in products if each.path != path_of(product)]
        draft = changed(draft_of(products, product, asked), asked, others)
        names = {path: os.path.relpath(path, folder.root.resolve()) for path in draft.includes}
        includes = {
            name: Included(
                text=draft.includes[path],
                was=asked.includes[name].was if name in asked.includes else files.read(path).text,
            )
            for path, name in names.items()
        }
        return editor.outline(draft) | {"includes": includes}

    @routes.post("/assist")
    def assist(product: str, at: AtOffset) -> dict[str, Any]:
        return assistance(draft_of(products, product, at), at.offset)

    @routes.post("/lint")
    def lint(product: str, texts: Texts) -> list[dict[str, Any]]:
        return warnings(draft_of(products, product, texts))

    @routes.post("/masks")
    def masks(product: str, on: OnReference) -> list[dict[str, Any]]:
        return traced_masks(draft_of(products, product, on), on.photo)

    @routes.post("/discover")
    def discover(product: str, on: OnFolder) -> dict[str, Any]:
        return discovered_parts(draft_of(products, product, on), on.folder)

    @routes.post("/learn")
    def learn(product: str, on: Learning) -> dict[str, Any]:
        return learned_rules(draft_of(products, product, on), on.photos, on.good, on.bad, force=on.force)

    @routes.post("/try")
    async def try_on(request: Request, product: str, name: str) -> Response:
        """The form of a check, and a file `draft`. With only that, the folder's photo of this name."""
        fields = await read_form(request)
        try:
            texts = Texts.model_validate_json(fields.pop("draft").content if "draft" in fields else b"")
        except ValidationError as error:
            raise HTTPException(400, first_mistake(error.errors())) from None
        item = from_form(fields, name) if fields else Input(name, photo=photos_of(product).path(name))
        inspection, revision = await run_in_threadpool(
            editor.try_on, draft_of(products, product, texts), item
        )
        return result_of(inspection, revision=revision)

    return routes
