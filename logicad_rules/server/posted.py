"""The body of a request, as a thing to check."""

from typing import Any

from fastapi import HTTPException, Request
from pydantic import ValidationError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from logicad_rules.inspection.inputs import Input, read_json
from logicad_rules.language.text import decode
from logicad_rules.server.schemas import Scene

_UNNAMED = "request"
_BINARY = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "required": ["photo"], "properties": {"photo": _BINARY, "id": {"type": "string"}}}

BODIES: dict[str, Any] = {
    "required": True,
    "content": {
        "image/*": {"schema": _BINARY},
        "multipart/form-data": {"schema": _FORM},
        "text/plain": {"schema": {"type": "string", "description": "The text of a facts file"}},
        "application/json": {"schema": Scene.model_json_schema()},
    },
}


async def posted(request: Request, name: str | None) -> Input:
    match request.headers.get("content-type", "").partition(";")[0].strip().lower():
        case "application/json":
            return _scene(await request.body(), name)
        case "text/plain":
            return Input(name or _UNNAMED, decode(await request.body(), name or _UNNAMED))
        case "multipart/form-data":
            return await _form(request, name)
    return Input(name or _UNNAMED, photo=await request.body())


def _scene(body: bytes, name: str | None) -> Input:
    try:
        text = decode(body, name or _UNNAMED)
        scene = Scene.model_validate_json(text)
    except ValidationError as error:
        raise HTTPException(400, first_mistake(error.errors())) from None
    # Pydantic does not notice a key that is given twice.
    read_json(text)
    if (scene.facts is None) == (scene.description is None):
        raise HTTPException(400, "the JSON needs either `facts` or a `description`")
    facts = "\n".join(scene.facts) if isinstance(scene.facts, list) else scene.facts
    return Input(
        name or (_UNNAMED if scene.id is None else str(scene.id)), facts, description=scene.description
    )


class _InMemory(MultiPartParser):
    # The size of a body is bounded already, and a photo is not to reach a temporary folder.
    spool_max_size = 0


async def _form(request: Request, name: str | None) -> Input:
    try:
        form = await _InMemory(request.headers, request.stream(), max_files=1, max_fields=20).parse()
    except (MultiPartException, ValueError) as error:
        raise HTTPException(400, f"cannot read the form: {error}") from None
    photo, given = form.get("photo"), form.get("id")
    try:
        if not isinstance(photo, UploadFile):
            raise HTTPException(400, "the form needs a file in the field `photo`")
        name = name or (given if isinstance(given, str) else None) or photo.filename or _UNNAMED
        return Input(name, photo=await photo.read())
    finally:
        await form.close()


def first_mistake(errors: Any) -> str:
    place = ".".join(map(str, errors[0]["loc"][:2])) or "body"
    return f"`{place}`: {errors[0]['msg'].lower()}"
