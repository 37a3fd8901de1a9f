"""The client of an OpenAI-compatible server."""

import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Semaphore
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit

import openai

from logicad_perception.vlm.cache import Cache
from logicad_perception.vlm.images import PromptImage, montage
from logicad_perception.vlm.reply import Reply, read_completion, usage
from logicad_perception.vlm.settings import Settings
from logicad_perception.vlm.tokens import Tokens
from logicad_rules import LogicadError
from logicad_rules.sources import printable

_OPENAI = "https://api.openai.com/v1"
_TOO_MANY_TOKENS = "|in the completion|output tokens|max_new_tokens"
# The parameters that a server may refuse, and how its complaint reads. A refused `max_tokens` names its
# successor too.
_REFUSABLE = {
    "temperature": "temperature",
    "max_tokens": f"max_tokens{_TOO_MANY_TOKENS}",
    "max_completion_tokens": f"max_completion_tokens|max_tokens{_TOO_MANY_TOKENS}",
}
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|\bmodel\b.*(?:deprecated|retired|decommissioned|shut down|no longer"
    r"|not found|does not exist)",
    re.I,
)
# Ollama's least default context, in tokens. It charges an image at least `_OLLAMA_IMAGE` of them.
_OLLAMA_CONTEXT = 4096
_OLLAMA_IMAGE = 768
# Anything shorter is a stand-in for a server that needs no key, and may well be a word of a reply.
_SHORTEST_KEY = 12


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
            raise LogicadError(
                "no language model is set: set `OPENAI_API_KEY`, or `OPENAI_BASE_URL` and `model=` "
                "for a server of your own; measured parts need neither: see `logicad-rules demo`"
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise LogicadError("`OPENAI_API_KEY` holds characters that no key has: paste it again")
        self.url = url or _OPENAI
        self.cache = Cache(enabled=settings.reply_cache)
        self._host = _host(self.url)
        self._settings = settings
        address = urlsplit(self.url)
        # Azure's portal gives the whole route, with a query.
        path = address.path.rstrip("/").removesuffix("/chat/completions")
        self._root = address._replace(path=path, query="", fragment="").geturl()
        self._client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=self._root,
            default_query=dict(parse_qsl(address.query)),
            timeout=settings.request_timeout,
            max_retries=settings.retries,
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [_restore_status]}),
        )
        self._slots = Semaphore(settings.concurrency)
        is_openai = self._host == _host(_OPENAI)
        self._refused = {"max_tokens"} if is_openai else set()
        # Other servers may drop some of a request's images, and give no sign of it.
        self._one_image = not is_openai if settings.one_image is None else settings.one_image

    def chat(
        self, text: str, tokens: Tokens, pictures: Sequence[PromptImage] = (), *, sample: int | None = None
    ) -> Reply:
        """The likeliest answer or, given its number, a sampled one. Only a whole answer is cached."""
        settings = self._settings
        shown = [picture.sha256 for picture in pictures], self._one_image and len(pictures) > 1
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
        if self._one_image and len(pictures) > 1:
            pictures = [montage(pictures, settings.max_side)]
        images = [{"type": "image_url", "image_url": {"url": picture.url}} for picture in pictures]
        content = [*images, {"type": "text", "text": text}] if images else text
        while True:
            limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
            wanted = {"temperature": temperature, limit: settings.max_tokens}
            options = {name: value for name, value in wanted.items() if name not in self._refused}
            try:
                body = self._call(
                    self._client.chat.completions.with_raw_response.create,
                    tokens,
                    model=settings.model,
                    messages=[{"role": "user", "content": content}],
                    **options,
                )
            except BadResponse as error:
                blamed = [name for name in options if re.search(_REFUSABLE[name], str(error), re.I)]
                if not blamed or error.status not in (400, 422, 500):
                    raise
                self._refused.update(blamed)
                continue
            reply = read_completion(body, settings.max_tokens)
            if reply is None:
                raise BadResponse(f"`{self._host}` sent no chat completion: check `OPENAI_BASE_URL`")
            if body.get("system_fingerprint") == "fp_ollama":
                self._require_context(body, text, pictures)
            return reply._replace(text=self._without_key(reply.text))

    def _require_context(self, body: object, text: str, pictures: Sequence[PromptImage]) -> None:
        """When its context is full, Ollama silently drops the start of a request, where the photo is."""
        # Its own count leaves out what it has dropped, hence the estimate.
        estimate = len(text.encode()) // 3 + sum(max(_OLLAMA_IMAGE, each.patches) for each in pictures)
        needed = max(estimate, usage(body, "prompt_tokens") + usage(body, "completion_tokens"))
        if needed >= _OLLAMA_CONTEXT and needed >= (context := self._ollama_context()):
            raise LogicadError(
                f"the request and its answer need about {needed:,} tokens, and Ollama drops what exceeds "
                f"{context:,}: start it with `OLLAMA_CONTEXT_LENGTH={max(16384, 2 * needed)}`"
            )

    def _ollama_context(self) -> int:
        names = self._settings.model, f"{self._settings.model}:latest"
        with suppress(openai.OpenAIError, LookupError, TypeError, ValueError):
            loaded: Any = self._client.get(urljoin(self._root, "api/ps"), cast_to=object)
            return min(int(each["context_length"]) for each in loaded["models"] if each["name"] in names)
        return _OLLAMA_CONTEXT

    def _call(self, create: Callable[..., Any], tokens: Tokens, **request: object) -> Any:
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
        hint = self._hint(error.status_code, f"{error.code} {said}")
        return (
            f"`{self._host}` answered {error.status_code}{said and f' ({said})'}{f': {hint}' if hint else ''}"
        )

    def _hint(self, status: int, said: str) -> str | None:
        if status == 401:
            return "check `OPENAI_API_KEY`"
        if status == 410 or _NO_SUCH_MODEL.search(said):
            model = self._settings.model
            return f"`{model}` is retired or not offered there, so name a current one with `model=`"
        if re.search(r"\b(?:\d+|one|single|multiple|many|number of) image", said, re.I):
            return "give `one_image=`"
        return "check `model=`, and that `OPENAI_BASE_URL` ends in `/v1`" if status == 404 else None

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text


def _restore_status(response: Any) -> None:
    """Gateways such as OpenRouter send a failure with the status 200. With its own, the client retries it."""
    with suppress(ValueError, RecursionError):
        match response.status_code == 200 and json.loads(response.read()):
            case {"error": error} | {"choices": [{"error": error}, *_]} if error:
                code = str(error.get("code")) if isinstance(error, dict) else ""
                limited = re.search(r"rate.?limit", str(error), re.I)
                response.status_code = (
                    int(code) if re.fullmatch(r"[45]\d\d", code) else 429 if limited else 400
                )


def _host(url: str) -> str:
    """How messages name the server, since the rest of an address may hold a password."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and url.isprintable():
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    except ValueError:
        pass
    raise LogicadError("`OPENAI_BASE_URL` is not an address such as `http://127.0.0.1:8000/v1`")
