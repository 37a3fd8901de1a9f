"""`logicad-rules lsp`."""

import argparse

from logicad_rules.errors import needing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "An editor starts it, and talks to it on standard input and output."
    # Some clients add this to every server's command.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace) -> int:
    with needing("the language server", "lsp"):
        from logicad_rules.lsp.server import server
    server.start_io()
    return 0
