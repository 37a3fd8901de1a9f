"""`logicad-rules serve`."""

import argparse
import logging
from contextlib import closing, nullcontext
from pathlib import Path

from logicad_rules.cli.line_options import add_line_options, line_settings
from logicad_rules.cli.model_options import add_model_options
from logicad_rules.cli.numbers import number_in
from logicad_rules.cli.options import add_prover_options, inspector_factory
from logicad_rules.engine.loading import locate
from logicad_rules.errors import needing
from logicad_rules.line.folder import Folder
from logicad_rules.line.products import Products, log
from logicad_rules.provers.prover9.prover import find_program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "With LOGICAD_TOKEN set, requests need it as a bearer token. Any address but loopback needs one."
    )
    parser.add_argument(
        "--rules",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="rule files or bundled rule sets, one a product (default: the .logic files in --folder)",
    )
    parser.add_argument(
        "--folder",
        type=Path,
        metavar="DIR",
        help="all that the service may read and write (default: that of the rule files, or the current one)",
    )
    parser.add_argument("--references", type=Path, metavar="DIR", help="where the reference photos are")
    parser.add_argument("--edit", action="store_true", help="let the page start products and save rule files")
    network = parser.add_argument_group("network")
    network.add_argument("--host", default="127.0.0.1", help="the address to bind (default: %(default)s)")
    network.add_argument("--port", type=int, default=8000, help="0 takes a free one (default: %(default)s)")
    network.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="a further name of this service"
    )
    network.add_argument(
        "--certificate", type=Path, metavar="PEM", help="serve HTTPS with this chain and key"
    )
    network.add_argument(
        "--max-upload",
        type=number_in(1),
        default=32,
        metavar="MB",
        help="the largest request (default: %(default)s)",
    )
    network.add_argument(
        "--queue",
        type=number_in(1),
        default=32,
        metavar="N",
        help="requests in hand, past which the answer is 503 (default: %(default)s)",
    )
    add_line_options(parser)
    add_prover_options(parser)
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with needing("the service", "serve"):
        from logicad_rules.line.line import Line
        from logicad_rules.server.app import make_app
        from logicad_rules.server.guard import Access
        from logicad_rules.server.listening import Listener

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    log.setLevel(logging.INFO)
    access = Access.on(
        arguments.host, arguments.allow_host, arguments.max_upload * 1_000_000, arguments.queue
    )
    settings = line_settings(arguments)
    if arguments.prover == "prover9":
        find_program()
    paths = [locate(name).absolute() for name in arguments.rules]
    folder = Folder.holding(paths, arguments.folder, arguments.references)
    # Bound first, so that a port in use is known before teaching has taken its time.
    with (
        closing(Listener(arguments.host, arguments.port, arguments.certificate)) as listener,
        closing(Products(folder, inspector_factory(arguments))) as products,
    ):
        folder.keep_caches()
        products.start(paths, editing=arguments.edit)
        with closing(Line(settings, products)) if settings else nullcontext() as line:
            server = listener.server(make_app(products, access, editing=arguments.edit, line=line))
            print(f"serving at {listener.url}" + ", with editing on" * arguments.edit, flush=True)
            server.run([listener.socket])
    return 0
