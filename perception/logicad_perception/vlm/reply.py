"""A chat completion, parsed and validated."""

import re
from typing import NamedTuple

MAX_CHARACTERS = 50_000

_FINISHED = ("stop", "eos", "eos_token", "end_turn")
# Some servers leave a reasoning model's thoughts in front of its answer. The opening tag may have been part
# of the prompt. A closing tag in quotes is writing that the model has read in the photo.
_OPENING = r"<(?:think|thinking|thought|reasoning)>|\[THINK\]|◁think▷|<\|channel\|>analysis"
_CLOSING = r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]|◁/think▷|<\|channel\|>final"
_THOUGHTS = re.compile(rf".*?(?<![\"'`“‘])(?:{_CLOSING})(?![\"'”’])|\s*(?:{_OPENING}).*", re.S)
# What wraps or ends an answer, and Markdown's backslash before an underscore.
_WRAPPING = re.compile(r"</?answer>|<\|\w+\|>|<end_of_turn>|</s>|\\(?=_)")
_APOLOGY = r"(?:(?:I['’]m|I am) )?sorry\b|I apologi[sz]e"
_INABILITY = r"I(?: can['’]?t| cannot| can not| won['’]t|(?:['’]m| am) (?:unable|not able) to)\b"
# Most refusals come as ordinary content.
_REFUSAL = re.compile(f"{_APOLOGY}|{_INABILITY}", re.I)
# "I can't see any scratches" is a finding, and "I can't see any image" is not.
_FINDING = re.compile(
    rf"(?:(?:{_APOLOGY}),? (?:but )?)?{_INABILITY} (?:see|find|detect|spot|identify|make out) "
    r"(?:anything (?:wrong|unusual|else|amiss|out of)|(?:any|an?) (?!(?:\w+ )?"
    r"(?:image|photo|picture|attach|file|content|detail|product|people|person|individual)))",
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
    parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
    # A lone surrogate is valid JSON, but could not be sent on or printed.
    text = "\n".join(_strings(parts, "text")).encode(errors="replace").decode()
    if thoughts := _THOUGHTS.match(text):
        text = text[thoughts.end() :]
    text = _WRAPPING.sub("", text).strip()
    refused = message.get("refusal") or _strings(parts, "refusal") or finish == "content_filter"
    if refused or (_REFUSAL.match(text) and not _FINDING.match(text)):
        return Reply("", "the model refused to answer")
    if len(text) > MAX_CHARACTERS:
        return Reply("", f"the model's answer is over the limit of {MAX_CHARACTERS:,} characters")
    if finish == "length" or usage(body, "completion_tokens") == max_tokens:
        return Reply(text, "the model's answer was cut off: raise `max_tokens=`")
    if not text:
        return Reply("", "the model's answer is empty")
    return Reply(text, None if finish in _FINISHED else "the server does not say that the model finished")


def _strings(parts: list[object], kind: str) -> list[str]:
    """The content parts of one kind. Others hold the model's thinking."""
    own = (part.get(kind) for part in parts if isinstance(part, dict) and part.get("type", kind) == kind)
    return [each for each in own if isinstance(each, str)]


def usage(body: object, name: str) -> int:
    match body:
        case {"usage": dict(counts)} if isinstance(counts.get(name), int):
            return int(counts[name])
    return 0


def unfenced(text: str) -> str:
    """The first code block of a reply, or all of a reply that has none."""
    block = re.search(r"^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```|\Z)", text, re.S | re.M)
    return (block[1] if block else text).strip()
