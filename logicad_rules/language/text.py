"""Users' files as text."""

import os
import re
import unicodedata
from pathlib import Path

from logicad_rules.errors import LogicadError

# An editor may show any of these as a new line, so a comment must not run on past one.
LINE_ENDS = "\n\r\x0b\x0c\x85\u2028\u2029"

_TOKEN = re.compile(r'#.*|"[^"\n]*"|[\w.]+|\S')


def read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise LogicadError(f"cannot read `{path}`: {getattr(error, 'strerror', error)}") from None
    if len(content) > most:
        raise LogicadError(f"`{path}` is larger than the limit of {most:,} bytes")
    return content


def decode(content: bytes, name: object) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    # UTF-16 without a byte-order mark decodes, with a NUL in every other place.
    if text is None or "\0" in text:
        raise LogicadError(f"`{name}` is not UTF-8 text: save it with the encoding UTF-8")
    return text


def under(folder: Path, name: str) -> Path:
    """The file that a rule file names. Its text is composed (NFC), but names from a Mac are decomposed."""
    path, decomposed = folder / name, folder / unicodedata.normalize("NFD", name)
    # Unlike `Path.exists`, this raises nothing for a name that is too long.
    return next(filter(os.path.exists, (path, decomposed)), path)


def count_tokens(text: str) -> int:
    """Words, numbers, signs, strings and comments. Parsing them takes fifty times as long as counting."""
    return _TOKEN.subn("", text)[1]


def tidy(text: str) -> str:
    """One form for accents, and one for line ends."""
    return re.sub(f"\r\n|[{LINE_ENDS}]", "\n", unicodedata.normalize("NFC", text).removeprefix("\ufeff"))
