"""The body of a request, as a thing to check."""

from typing import Any, NamedTuple

from fastapi import HTTPException, Request
from pydantic import ValidationError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from logicad_rules import LogicadError
from logicad_rules.inspection.inputs import Input, read_json
from logicad_rules.language.text import decode
from logicad_rules.server.schemas import Scene

_UNNAMED = "request"
_BINARY = {"type": "string", "format": "binary"}
_TEXT = {"type": "string"}
_FORM = {
    "type": "object",
    "properties": {"photo": _BINARY, "facts": _TEXT, "detections": _TEXT, "id": _TEXT},
}

BODIES: dict[str, Any] = {
    "required": True,
    "content": {
        "image/*": {"schema": _BINARY},
        "multipart/form-data": {"schema": _FORM},
        "text/plain": {"schema": {"type": "string", "description": "The text of a facts file"}},
        "application/json": {"schema": Scene.model_json_schema()},
    },
}


class Field(NamedTuple):
    content: bytes
    file_name: str | None = None


async def posted(request: Request, name: str | None = None, facts: str | None = None) -> Input:
    """`name` and `facts` are those of the query."""
    match request.headers.get("content-type", "").partition(";")[0].strip().lower():
        case "application/json":
            item = _scene(await request.body(), name)
        case "text/plain":
            item = Input(name or _UNNAMED, decode(await request.body(), name or _UNNAMED))
        case "multipart/form-data":
            item = from_form(await read_form(request), name)
        case _:
            item = Input(name or _UNNAMED, photo=await request.body())
    if len(request.query_params.getlist("facts")) + (item.facts is not None) > 1:
        raise HTTPException(400, "`facts` is given twice; join them with `;`")
    return item if facts is None else item._replace(facts=facts)


def _scene(body: bytes, name: str | None) -> Input:
    try:
        text = decode(body, name or _UNNAMED)
        scene = Scene.model_validate_json(text)
    except ValidationError as error:
        raise HTTPException(400, first_mistake(error.errors())) from None
    # Pydantic does not notice a key that is given twice.
    read_json(text)
    if scene.facts is None and scene.description is None:
        raise HTTPException(400, "the JSON needs either `facts` or a `description`")
    facts = "\n".join(scene.facts) if isinstance(scene.facts, list) else scene.facts
    return Input(
        name or (_UNNAMED if scene.id is None else str(scene.id)), facts, description=scene.description
    )


class _InMemory(MultiPartParser):
    # The size of a body is bounded already, and a photo is not to reach a temporary folder.
    spool_max_size = 0


async def read_form(request: Request) -> dict[str, Field]:
    try:
        form = await _InMemory(request.headers, request.stream(), max_files=4, max_fields=20).parse()
    except (MultiPartException, ValueError) as error:
        raise HTTPException(400, f"cannot read the form: {error}") from None
    try:
        fields = {
            key: Field(await value.read(), value.filename)
            if isinstance(value, UploadFile)
            else Field(value.encode())
            for key, value in form.items()
        }
    finally:
        await form.close()
    # Only the last would be checked.
    if repeated := [key for key in _FORM["properties"] if len(form.getlist(key)) > 1]:
        raise HTTPException(400, f"the form gives `{repeated[0]}` twice")
    return fields


def from_form(fields: dict[str, Field], name: str | None) -> Input:
    """Files that `check` could not read get its verdict, `error`."""
    photo, facts, detections, given = map(fields.get, ("photo", "facts", "detections", "id"))
    # Beside a photo under another field's name, the facts alone would be judged.
    product = photo or (facts if fields.keys() <= {"facts", "id"} else None)
    if not product or product.file_name is None:
        raise HTTPException(400, "the form needs a file in the field `photo`")
    name = name or (given and given.content.decode(errors="replace")) or product.file_name or _UNNAMED
    try:
        text = facts and decode(facts.content, facts.file_name or "facts")
        found = detections and read_json(decode(detections.content, "detections"))
    except LogicadError as error:
        return Input(name, error=str(error))
    except (ValueError, RecursionError):
        return Input(name, error="`detections` is not JSON")
    return Input(name, text, photo and photo.content, detections=found)


def first_mistake(errors: Any) -> str:
    place = ".".join(map(str, errors[0]["loc"][:2])) or "body"
    return f"`{place}`: {errors[0]['msg'].lower()}"
