"""The tags that tell what `learn` wrote from the user's own text."""

import re
import zlib
from collections.abc import Collection, Iterable
from typing import NamedTuple

# A learned paragraph has a checksum of itself on its first line. An edit makes it the user's.
TAG = "  # learned "
PARAGRAPH = re.compile(
    rf"^((rule|example) (\S+) .*){TAG}([0-9a-f]{{4}})[ \t]*"
    r"((?:(?:\n#.*)*\n(?:[ \t]+\S.*|part \S+ = .*|allow foreign[ \t]*))*)$\n*",
    re.M,
)
COMMENT = re.compile(r"\n[ \t]*#.*")
NAMES = "# Learned so far: "
NAMES_LINE = re.compile(rf"^{NAMES}(.*)\n*", re.M)

Edit = tuple[int, int, str]


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Each edit replaces the text from its start to its end. Those at one place keep their order."""
    for start, end, new in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        text = text[:start] + new + text[end:]
    return text


class Paragraph(NamedTuple):
    """A learned rule or example that nobody has edited. `end` lies past the blank lines that follow it."""

    keyword: str
    name: str
    start: int
    end: int
    lines: str


def checksum(text: str) -> str:
    return f"{zlib.crc32(' '.join(text.split()).encode()) & 0xFFFF:04x}"


def learned_paragraphs(text: str) -> list[Paragraph]:
    """A comment on a line of its own is no edit."""
    return [
        Paragraph(each[2], each[3], *each.span(), each[5])
        for each in PARAGRAPH.finditer(text)
        if each[4] == _due(each)
    ]


def retagged(before: str, after: str) -> str:
    """`after` has the same paragraphs as `before`, reworded. Those that counted as learned still do."""
    pairs = zip(PARAGRAPH.finditer(before), PARAGRAPH.finditer(after), strict=True)
    return edited(after, [(*new.span(4), _due(new)) for old, new in pairs if old[4] == _due(old)])


def forgotten(text: str, paragraphs: Collection[Paragraph]) -> str:
    """Without these paragraphs, and such that they can be learned again."""
    gone = {each.name for each in paragraphs if each.keyword == "rule"}
    edits = [(each.start, each.end, "") for each in paragraphs]
    for line in NAMES_LINE.finditer(text):
        edits.append(
            (*line.span(1), ", ".join(name for name in re.findall(r"\w+", line[1]) if name not in gone))
        )
    return edited(text, edits)


def _due(paragraph: re.Match[str]) -> str:
    return checksum(paragraph[1] + COMMENT.sub("", paragraph[5]))
