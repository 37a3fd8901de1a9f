"""Parsers from the Lark grammars."""

import logging
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

from lark import Lark, logger

from logicad_rules.cache import cache_folder

# Lark logs a traceback when it rebuilds a damaged cache or cannot save one. Neither concerns the user.
logger.setLevel(logging.CRITICAL)


@cache
def parser(name: str) -> Lark:
    """Building the tables takes longer than a whole check, so they are cached."""
    folder = cache_folder()
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    grammar = Path(str(import_module("logicad_grammars").__file__)).with_name(f"{name}.lark")
    tables = str(folder / f"{name}.tables") if folder.is_dir() else False
    return Lark.open(str(grammar), parser="lalr", cache=tables)
