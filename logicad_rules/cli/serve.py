"""`logicad-rules serve`."""

import argparse
import logging
import os
import socket
from contextlib import closing
from pathlib import Path

from logicad_rules import LoadError, LogicadError
from logicad_rules.cli.check import add_prover_options, positive
from logicad_rules.cli.model_options import add_model_options, model_settings
from logicad_rules.engine.loading import locate
from logicad_rules.inspection.inspector import Options, needing
from logicad_rules.language.diagnostics import printable
from logicad_rules.language.grammar import parser as grammar_parser
from logicad_rules.server.folder import BUNDLED, Folder, is_inside
from logicad_rules.server.products import Products, log

_TOKEN = "LOGICAD_TOKEN"
_SHORTEST_TOKEN = 16
_CACHE = "LOGICAD_CACHE"
_CACHE_FOLDER = ".logicad-cache"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        f"With {_TOKEN} set, requests need it as a bearer token. Any address but loopback needs one."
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
        type=positive,
        default=32,
        metavar="MB",
        help="the largest request (default: %(default)s)",
    )
    network.add_argument(
        "--queue",
        type=positive,
        default=32,
        metavar="N",
        help="requests in hand, past which the answer is 503 (default: %(default)s)",
    )
    add_prover_options(parser)
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with needing("the service", "serve"):
        import uvicorn

        from logicad_rules.server.app import make_app
        from logicad_rules.server.guard import Access, is_loopback

    host, on_loopback = arguments.host, is_loopback(arguments.host)
    own_names = [] if on_loopback else [host, socket.gethostname()]
    access = Access(
        token=_token(None if on_loopback else host),
        hosts=frozenset(name.lower() for name in (*own_names, *arguments.allow_host)),
        upload_bytes=arguments.max_upload * 1_000_000,
        queue=arguments.queue,
    )
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    log.setLevel(logging.INFO)
    # Bound first, so that a port in use is known before teaching has taken its time.
    with _bound(host, arguments.port) as listener, closing(_products(arguments)) as products:
        config = uvicorn.Config(
            make_app(products, access, editing=arguments.edit),
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            ssl_certfile=arguments.certificate,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=30,
        )
        try:
            config.load()
        except OSError as error:
            raise LogicadError(
                f"`{arguments.certificate}` is not a certificate with its key: {error}"
            ) from None
        address = f"[{host}]" if ":" in host else host
        url = f"http{'s' * config.is_ssl}://{address}:{listener.getsockname()[1]}"
        if not (on_loopback or config.is_ssl):
            log.warning("the token travels in the clear; add `--certificate`, or put HTTPS in front")
        print(f"serving at {url}" + ", with editing on" * arguments.edit, flush=True)
        uvicorn.Server(config).run([listener])
    return 0


def _token(exposed_on: str | None) -> str | None:
    token = os.environ.get(_TOKEN, "").strip()
    if not token and exposed_on is not None:
        raise LogicadError(f"`--host {exposed_on}` lets other machines in, so set {_TOKEN} to a secret first")
    if token and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise LogicadError(f"{_TOKEN} needs {_SHORTEST_TOKEN} or more characters, all of them ASCII")
    return token or None


def _bound(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise LogicadError(
            f"cannot listen on `{host}`, port {port}: {str(error).partition(' (while')[0]}"
        ) from None
    # An answer is sent in two pieces, and the second would wait 40 ms for the first to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _products(arguments: argparse.Namespace) -> Products:
    paths = list(dict.fromkeys(locate(name).absolute() for name in arguments.rules))
    folder = Folder(_root(arguments.folder, paths), arguments.references)
    for given in filter(None, (folder.root, folder.references)):
        if not given.is_dir():
            raise LogicadError(f"there is no folder `{given}`")
    for path in paths:
        if not folder.may_read(path):
            raise LogicadError(f"`{path}` is outside `{folder.root}`; give a `--folder` that holds it")
    _keep_caches_in(folder)
    if arguments.prover == "prover9":
        from logicad_rules.provers.prover9.prover import find_program

        find_program()
    options = Options(
        references=arguments.references,
        model=model_settings(arguments),
        prover=arguments.prover,
        explanations=arguments.explanations,
        timeout=arguments.timeout,
    )
    products = Products(folder, options)
    for path in paths or sorted(folder.root.glob("[!.]*.logic")):
        log.info("loading %s", printable(path.name))
        if not arguments.edit:
            # With nobody at the page to mend them, mistakes stop the start.
            try:
                folder.load(path, {}).require_rules()
            except LogicadError as error:
                if paths or isinstance(error, LoadError):
                    raise
                log.warning("left out: %s", printable(str(error)))
                continue
        products.add(path).announce()
    if not (arguments.edit or list(products)):
        raise LogicadError("there are no rules to serve: give `--rules FILE`, or `--edit` to start a product")
    return products


def _keep_caches_in(folder: Folder) -> None:
    """Taught parts and a model's replies come from the line's photos, and so stay in its folder."""
    if os.environ.get(_CACHE):
        return
    inside = folder.writable(folder.root / _CACHE_FOLDER)
    # Parser tables are pickles: whoever may write to the folder could run code by them. So they get no cache.
    os.environ[_CACHE] = os.devnull
    for grammar in ("rules", "facts"):
        grammar_parser(grammar)
    os.environ[_CACHE] = str(inside)


def _root(given: Path | None, rule_files: list[Path]) -> Path:
    own = [path.resolve().parent for path in rule_files if not is_inside(path, BUNDLED)]
    if given or not own:
        return (given or Path.cwd()).absolute()
    common = Path(os.path.commonpath(own))
    if common == common.parent:
        raise LogicadError("the rule files have no folder in common; move them into one, or give `--folder`")
    return common
