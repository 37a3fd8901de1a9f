"""The client of an OpenAI-compatible server."""

import json
import os
import re
from collections.abc import Callable, Sequence
from threading import Semaphore
from typing import Any
from urllib.parse import urlsplit

import openai

from logicad_perception.vlm.cache import Cache
from logicad_perception.vlm.images import PromptImage, montage
from logicad_perception.vlm.reply import Reply, read_completion, usage
from logicad_perception.vlm.settings import Settings
from logicad_perception.vlm.tokens import Tokens
from logicad_rules import LogicadError
from logicad_rules.sources import printable

_OPENAI = "https://api.openai.com/v1"
_SEVERAL_IMAGES = "several images"
# What a server may refuse, and how its complaint reads. A refused `max_tokens` names its successor too.
_REFUSABLE = {
    "temperature": "temperature",
    "max_tokens": "max_tokens",
    "max_completion_tokens": "max_completion_tokens",
    _SEVERAL_IMAGES: r"\b(?:\d+|one|single|multiple|many|number of) image",
}
# The models that refuse `max_tokens` reason before they answer, and its successor counts that too.
_REASONING_TOKENS = 8192
# Anything shorter is a stand-in for a server that needs no key, and may well be a word of a reply.
_SHORTEST_KEY = 12
_HINTS = {401: "check `OPENAI_API_KEY`", 404: "check `model=`, and that `OPENAI_BASE_URL` ends in `/v1`"}


class NoEndpoint(LogicadError):
    """Neither a key nor an address is set."""


class BadResponse(LogicadError):
    """The server answered, but not with what was asked for. `status` is 200 if it only made no sense."""

    def __init__(self, message: str, status: int = 200) -> None:
        super().__init__(message)
        self.status = status


class Endpoint:
    """Threads may share it. It asks for neither `n` nor `response_format`, which some servers ignore."""

    def __init__(self, settings: Settings) -> None:
        self._key, url = (os.environ.get(f"OPENAI_{name}", "").strip() for name in ("API_KEY", "BASE_URL"))
        if not self._key and not url:
            raise NoEndpoint(
                "no language model is set: set `OPENAI_API_KEY`, or `OPENAI_BASE_URL` and `model=` "
                "for a server of your own"
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise LogicadError("`OPENAI_API_KEY` holds characters that no key has: paste it again")
        self.url = url or _OPENAI
        self.cache = Cache(enabled=settings.reply_cache)
        self._host = _host(self.url)
        self._settings = settings
        self._client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=self.url,
            timeout=settings.request_timeout,
            max_retries=settings.retries,
        )
        self._slots = Semaphore(settings.concurrency)
        self._refused = {_SEVERAL_IMAGES} if settings.one_image else set()

    def chat(
        self, text: str, tokens: Tokens, pictures: Sequence[PromptImage] = (), *, sample: int | None = None
    ) -> Reply:
        """The likeliest answer or, given its number, a sampled one. Only a whole answer is cached."""
        settings = self._settings
        shown = [picture.sha256 for picture in pictures], settings.one_image and len(pictures) > 1
        return Reply(
            *self.cache.answer(
                ["chat", self.url, settings.model, text, shown, sample],
                lambda: self._chat(text, tokens, pictures, temperature=0 if sample is None else 1),
                tokens,
                keep=lambda reply: reply.flaw is None,
            )
        )

    def embed(self, texts: Sequence[str], tokens: Tokens) -> object:
        """The body of the server's answer, unchecked."""
        create = self._client.embeddings.with_raw_response.create
        return self._call(
            create, tokens, model=self._settings.embeddings, input=texts, encoding_format="float"
        )

    def _chat(self, text: str, tokens: Tokens, pictures: Sequence[PromptImage], temperature: float) -> Reply:
        settings = self._settings
        while True:
            refused = frozenset(self._refused)
            limit, most = "max_tokens", settings.max_tokens
            if limit in refused:
                limit, most = "max_completion_tokens", most + _REASONING_TOKENS
            wanted = {"temperature": temperature, limit: most}
            options = {name: value for name, value in wanted.items() if name not in refused}
            shown = [montage(pictures)] if len(pictures) > 1 and _SEVERAL_IMAGES in refused else pictures
            images = [{"type": "image_url", "image_url": {"url": picture.url}} for picture in shown]
            content = [*images, {"type": "text", "text": text}] if images else text
            try:
                body = self._call(
                    self._client.chat.completions.with_raw_response.create,
                    tokens,
                    model=settings.model,
                    messages=[{"role": "user", "content": content}],
                    **options,
                )
            except BadResponse as error:
                used = [*options, *([_SEVERAL_IMAGES] if len(shown) > 1 else [])]
                blamed = [name for name in used if re.search(_REFUSABLE[name], str(error), re.I)]
                if not blamed or error.status not in (400, 422, 500):
                    raise
                self._refused.update(blamed)
                continue
            reply = read_completion(body, most)
            if reply is None:
                raise BadResponse(f"`{self._host}` sent no chat completion: check `OPENAI_BASE_URL`")
            return reply._replace(text=self._without_key(reply.text))

    def _call(self, create: Callable[..., Any], tokens: Tokens, **request: object) -> object:
        # No error keeps its cause, which holds the request and so the key.
        try:
            with self._slots:
                content = create(**request).content
        except openai.APITimeoutError:
            seconds = self._settings.request_timeout
            message = f"`{self._host}` gave no answer in {seconds:g} s: raise `request_timeout=`"
            raise LogicadError(message) from None
        except openai.APIStatusError as error:
            raise BadResponse(self._complaint(error), error.status_code) from None
        except openai.OpenAIError:
            raise LogicadError(
                f"cannot reach `{self._host}`: check `OPENAI_BASE_URL` and the server"
            ) from None
        try:
            body = json.loads(content)
        except (ValueError, RecursionError):
            raise BadResponse(f"`{self._host}` sent no JSON: check `OPENAI_BASE_URL`") from None
        tokens.add(calls=1, prompt=usage(body, "prompt_tokens"), completion=usage(body, "completion_tokens"))
        return body

    def _complaint(self, error: openai.APIStatusError) -> str:
        match error.body:
            # A server quotes the key that it turns down, in whole or in part.
            case _ if error.status_code == 401:
                said = ""
            case {"message": str(said)} | {"detail": str(said)}:
                pass
            case other:
                said = str(other or "")
        said = printable(self._without_key(said)[:300]).strip()
        hint = _HINTS.get(error.status_code)
        return (
            f"`{self._host}` answered {error.status_code}{said and f' ({said})'}{f': {hint}' if hint else ''}"
        )

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text


def _host(url: str) -> str:
    """How messages name the server, since the rest of an address may hold a password."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and url.isprintable():
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    except ValueError:
        pass
    raise LogicadError("`OPENAI_BASE_URL` is not an address such as `http://127.0.0.1:8000/v1`")
