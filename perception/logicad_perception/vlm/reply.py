"""A chat completion, parsed and validated."""

import re
from typing import NamedTuple

MAX_CHARACTERS = 50_000

_FINISHED = ("stop", "eos", "eos_token", "end_turn")
# Some servers leave a reasoning model's thoughts in front of its answer.
_THOUGHTS = re.compile(r"\s*<think>.*?(?:</think>|\Z)", re.S)
# Most refusals come as ordinary content.
_REFUSAL = re.compile(
    r"(?:(?:I['’]m|I am) )?sorry\b|I apologi[sz]e"
    r"|I(?: can['’]?t| cannot| won['’]t|(?:['’]m| am) (?:unable|not able))\b",
    re.I,
)


class Reply(NamedTuple):
    """`flaw` says why `text` is not a whole answer, if it is not."""

    text: str
    flaw: str | None = None


def read_completion(body: object, max_tokens: int) -> Reply | None:
    """None if the body is no chat completion at all."""
    match body:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            finish, content = choice.get("finish_reason"), message.get("content")
        case _:
            return None
    # A lone surrogate is valid JSON, but could not be sent on or printed.
    text = content.encode(errors="replace").decode() if isinstance(content, str) else ""
    if thoughts := _THOUGHTS.match(text):
        text = text[thoughts.end() :]
    text = text.strip()
    if message.get("refusal") or finish == "content_filter" or _REFUSAL.match(text):
        return Reply("", "the model refused to answer")
    if len(text) > MAX_CHARACTERS:
        return Reply("", f"the model's answer is over the limit of {MAX_CHARACTERS:,} characters")
    if finish == "length" or usage(body, "completion_tokens") == max_tokens:
        return Reply(text, "the model's answer was cut off: raise `max_tokens=`")
    if not text:
        return Reply("", "the model's answer is empty")
    return Reply(text, None if finish in _FINISHED else "the server does not say that the model finished")


def usage(body: object, name: str) -> int:
    match body:
        case {"usage": dict(counts)} if isinstance(counts.get(name), int):
            return int(counts[name])
    return 0


def unfenced(text: str) -> str:
    """The first code block of a reply, or all of a reply that has none."""
    block = re.search(r"^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```|\Z)", text, re.S | re.M)
    return (block[1] if block else text).strip()
