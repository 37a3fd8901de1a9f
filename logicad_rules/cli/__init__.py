"""The command line. Each verb is a module with `add_arguments(parser)` and `run(arguments) -> exit code`."""

import argparse
import errno
import gc
import glob
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from logicad_rules.errors import LoadError, LogicadError, reason_of
from logicad_rules.language.diagnostics import printable
from logicad_rules.version import VERSION

VERBS = {
    "demo": "teach a drawn example product and check a few pictures of it",
    "check": "check photos or facts against a rule file",
    "compile": "write a rule file as Prover9 input",
    "lint": "find contradictory, idle and missing rules, by proof",
    "test": "run a rule file's examples and prove its properties",
    "diff": "prove two rule files equivalent, or show where they differ",
    "measure": "write the raw measures of photos as CSV",
    "learn": "write the rules that good photos obey",
    "prepare": "teach a rule file's parts, so that checks work offline",
    "draft": "have a language model write a rule file",
    "eval": "score a rule file on labelled photos or facts",
    "serve": "check photos over HTTP, and mark parts in a browser",
    "lsp": "serve an editor, by the Language Server Protocol",
}

_FAILED = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def script() -> None:
    # What is imported stays for good, and the collector need not look through it again and again.
    gc.freeze()
    code = main()
    if code in (_INTERRUPTED, _PIPE_CLOSED):
        # An ordinary exit would wait for the threads that still have photos in hand.
        os._exit(code)
    sys.exit(code)


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit codes 0 and 1 are verdicts, so no failure of the program may end with either."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    try:
        _replace_closed_streams(has_results=arguments[:1] != ["serve"])
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        code = _run(arguments)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return _stop("interrupted", _INTERRUPTED)
    except BrokenPipeError:
        return _stop("", _PIPE_CLOSED)
    except LoadError as error:
        return _stop(str(error), _FAILED)
    except LogicadError as error:
        return _stop(f"error: {printable(reason_of(error))}", _FAILED)
    except OSError as error:
        # Windows has no error of its own for a closed pipe.
        if os.name == "nt" and error.errno == errno.EINVAL and not error.filename:
            return _stop("", _PIPE_CLOSED)
        if error.errno == errno.EBADF and not error.filename:
            return _stop("error: standard output is closed, so the results would be lost", _FAILED)
        place = f"`{error.filename}`: " if error.filename else ""
        return _stop(printable(f"error: {place}{error.strerror or error}"), _FAILED)
    except Exception as error:
        if os.environ.get("LOGICAD_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        message = f"error: {reason_of(error)}; set LOGICAD_DEBUG=1 to see where"
        return _stop(printable(message), _FAILED)


def _run(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="logicad-rules", description="Explainable visual inspection by rules."
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    verbs = parser.add_subparsers(dest="verb", metavar="VERB")
    lists: list[str] = []
    for name, summary in VERBS.items():
        verb = verbs.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        # Only the verb in use is imported, which keeps the start quick.
        if arguments[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(verb)
            verb.set_defaults(run=module.run)
            lists = [action.dest for action in verb._actions if action.nargs in ("+", "*")]
    try:
        parsed = parser.parse_args(arguments)
    except SystemExit as stop:
        return _FAILED if stop.code else 0
    if parsed.version:
        print(f"logicad-rules {VERSION}")
        return 0
    if "run" not in parsed:
        parser.print_help(sys.stderr)
        return _FAILED
    for name in lists:
        if paths := getattr(parsed, name):
            setattr(parsed, name, [each for path in paths for each in _expanded(path)])
    return int(parsed.run(parsed))


def _expanded(path: str | os.PathLike[str]) -> Sequence[object]:
    """Windows' shells leave `*` and `?` to the program. Brackets match only themselves."""
    text = os.fspath(path)
    if os.path.lexists(text) or {"*", "?"}.isdisjoint(text):
        return [path]
    matches = glob.glob(text.replace("[", "[[]"))  # noqa: PTH207
    return [type(path)(each) for each in sorted(matches)] or [path]  # type: ignore[call-arg]


def _replace_closed_streams(*, has_results: bool) -> None:
    """Messages may go nowhere. Writing a result must fail, as it does on a file opened for reading."""
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY if has_results else os.O_WRONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def _stop(message: str, code: int) -> int:
    for stream, text in ((sys.stdout, ""), (sys.stderr, message and f"{message}\n")):
        try:
            stream.write(text)
            stream.flush()
        except OSError:
            # Python would flush the stream again on its way out, fail again, and change the exit code.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return code
