"""The products on the line, each with the rules that judge it now."""

import copy
import logging
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from logicad_rules import LoadError, LogicadError
from logicad_rules.inspection.inspector import Inspector, Options
from logicad_rules.language.diagnostics import listing, printable
from logicad_rules.language.words import normalise
from logicad_rules.server.folder import Folder, Stamps, stamp

# Half of a rule file may well load, and pass more. So a change counts once it has rested for this long.
_REST_SECONDS = 0.5
# Teaching takes all cores, and whoever waits for it often finds the lesson in the cache.
TEACHING = threading.Lock()

log = logging.getLogger("logicad_rules.server")


Condition = Literal["ready", "loading", "stale", "unready"]


class State(NamedTuple):
    """`stale` has the last rules that worked. `unready` has none, or ones that can judge only facts."""

    condition: Condition
    inspector: Inspector | None
    problem: str | None = None

    @property
    def warning(self) -> str | None:
        """For a result that the files, as they are now, might not give."""
        return {
            "loading": "judged by the old rules, as the changed files are still being loaded",
            "stale": f"judged by the old rules, as the changed files do not load: {self.problem}",
        }.get(self.condition)


def warmed(inspector: Inspector) -> Inspector:
    """Taught now, so that no photo waits for it."""
    if inspector.rules.measures and inspector.rules.file.references:
        with TEACHING:
            _ = inspector.parts
    return inspector


def showing(inspector: Inspector, *, overlay: bool, repair: bool) -> Inspector:
    """The same inspector, with its models shared, that puts more into its results."""
    twin = copy.copy(inspector)
    twin.options = replace(inspector.options, overlay=overlay, repair=repair)
    return twin


class Product:
    """Requests read `state` once, so that each is judged by one version of the rules from start to end."""

    def __init__(self, path: Path, folder: Folder, options: Options) -> None:
        self.path = path
        self.name = path.stem
        self._folder = folder
        self._options = options
        # With the files that it came from. No file has an empty stamp, so a first load is still due.
        self._loaded: tuple[State, Stamps] = State("loading", None), {path: ()}
        self._is_named = False
        self._load()

    @property
    def state(self) -> State:
        """It looks at the files, so that no result after a change goes without a warning."""
        state, stamps = self._loaded
        return state if _afresh(stamps) == stamps else State("loading", state.inspector)

    def watch(self, stopping: threading.Event) -> None:
        # Callers know it by this name now, whatever the file comes to say.
        self._is_named = True
        before = None
        while not stopping.wait(_REST_SECONDS):
            _, stamps = self._loaded
            now = _afresh(stamps)
            if now != stamps and now == before:
                self._load()
                self.announce()
            before = now

    def announce(self) -> None:
        condition, inspector, problem = self.state
        name, rules = printable(self.name), inspector.rules.sha256[:12] if inspector else "none"
        if condition == "stale":
            log.error(
                "%s: THE CHANGE IS NOT IN FORCE; still judging by the rules %s\n%s", name, rules, problem
            )
        elif condition == "unready":
            log.error("%s: not ready\n%s", name, problem)
        else:
            log.info("%s: %s, judging by the rules %s", name, condition, rules)

    def _load(self) -> None:
        working, inspector = self.state.inspector, None
        stamps: Stamps = {}
        try:
            rules = self._folder.load(self.path, stamps)
            if not self._is_named:
                self.name = rules.file.product
            inspector = Inspector(rules, self._options)
            state = State("ready", warmed(inspector))
        except Exception as error:
            problem = (
                str(error) if isinstance(error, LogicadError) else f"a fault in logicad-rules, {error!r}"
            )
            problem = problem if isinstance(error, LoadError) else printable(problem)
            # Rules whose parts cannot be taught still judge facts, which is better than having none.
            state = State("stale" if working else "unready", working or inspector, problem)
        # If the files changed again meanwhile, what was read may be half of them.
        if _afresh(stamps) == stamps:
            self._loaded = state, stamps


def _afresh(stamps: Stamps) -> Stamps:
    return {path: stamp(path) for path in stamps}


class Products:
    def __init__(self, folder: Folder, options: Options) -> None:
        self.folder = folder
        self.options = options
        self._by_name: dict[str, Product] = {}
        self._stopping = threading.Event()

    def __iter__(self) -> Iterator[Product]:
        return iter(list(self._by_name.values()))

    def find(self, name: str) -> Product | None:
        return self._by_name.get(normalise(name))

    def add(self, path: Path) -> Product:
        product = Product(path, self.folder, self.options)
        if other := self.find(product.name):
            files = listing([str(other.path), str(path)])
            raise LogicadError(f"two files, {files}, are both for the product `{product.name}`")
        self._by_name[normalise(product.name)] = product
        threading.Thread(target=product.watch, args=[self._stopping], daemon=True).start()
        return product

    def close(self) -> None:
        self._stopping.set()
