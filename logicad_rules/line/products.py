"""The products on the line, each with the rules that judge it now."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from logicad_rules import Inspection, Inspector, LoadError, LogicadError, Rules, Verdict
from logicad_rules.inspection.inputs import Input
from logicad_rules.language.diagnostics import Source, listing, printable
from logicad_rules.language.words import normalise
from logicad_rules.line.copying import is_being_written, lost_ending
from logicad_rules.line.folder import Folder, Stamps
from logicad_rules.line.teaching import teaching

# A change is loaded once the files have rested for this long.
REST_SECONDS = 0.5

log = logging.getLogger("logicad_rules.line")

Condition = Literal["ready", "loading", "stale", "unready"]
InspectorFactory = Callable[[Rules], Inspector]


class NotReady(LogicadError):
    """A product has no rules to judge by."""


def held_back(inspection: Inspection, warning: str) -> Inspection:
    """With the warning among its details, and with `unknown` in place of `normal`."""
    warned = replace(inspection, details={**inspection.details, "warning": warning})
    return warned.in_doubt(warning) if inspection.verdict is Verdict.NORMAL else warned


class State(NamedTuple):
    """`loading` and `stale` have the last rules that worked.

    `unready` has none, or ones that judge only facts. `files` are all that it depends on.
    """

    condition: Condition
    inspector: Inspector | None
    files: Stamps
    problem: str | None = None

    @property
    def warning(self) -> str | None:
        """Set while the files, as they are now, might give another result."""
        return {
            "loading": f"judged by the old rules, as {self.problem or 'the changed files are being loaded'}",
            "stale": f"judged by the old rules, as the changed files are not in force: {self.problem}",
        }.get(self.condition)

    @property
    def revision(self) -> str:
        return self.files.revision(self.condition)


class Product:
    """It passes nothing unless the files on disk are the ones in force. Threads may share it."""

    def __init__(self, path: Path, folder: Folder, make_inspector: InspectorFactory) -> None:
        self.path = path
        self._folder = folder
        self._make_inspector = make_inspector
        self._loading = threading.Lock()
        self._stopping = threading.Event()
        # No file has an empty stamp, so a first load is due.
        self._loaded = State("loading", None, Stamps({path: ()}))
        self._last_ready: Inspector | None = None
        self._unfinished: str | None = None
        # The stamp of each text that was held back for its lost ending.
        self._held: dict[Source, object] = {}
        self._declared = path.stem
        self.reload()
        # Callers know it by this name from now on, whatever the file comes to say.
        self.name = self._declared

    @property
    def inspector(self) -> Inspector | None:
        """The one in force. Only `inspect` holds back its passes."""
        return self._loaded.inspector

    @property
    def state(self) -> State:
        """It looks at the files, so that a change counts from the moment that it begins."""
        loaded = self._loaded
        now = loaded.files.afresh()
        return loaded if now == loaded.files else State("loading", loaded.inspector, now, self._unfinished)

    def inspect(self, item: Input, *, repair: bool = False) -> tuple[Inspection, State]:
        """The result, by one version of the rules, and the state whose `warning` holds it back."""
        state = self.state
        if not state.inspector:
            raise NotReady(f"`{self.name}` has no rules yet: {state.problem or 'they are loading'}")
        inspection = state.inspector.inspect(item, repair=repair)
        # A language model may take a minute, in which the rules can change.
        if not state.warning and state.files.afresh() != state.files:
            state = state._replace(condition="loading", problem=None)
        return held_back(inspection, state.warning) if state.warning else inspection, state

    def watch(self) -> None:
        """Reloads each change, until `stop`."""
        before = None
        while not self._stopping.wait(REST_SECONDS):
            state = self.state
            if state.condition == "loading" and state.files == before and self._are_closed(state.files):
                self.reload()
            before = state.files

    def stop(self) -> None:
        self._stopping.set()

    def reload(self) -> None:
        with self._loading:
            if self.state.condition != "loading":
                return
            state = self._load()
            # If the files are changing again, what was read may be half of them.
            if self._are_closed(state.files) and state.files.afresh() == state.files:
                self._loaded = state
                self._announce(state)

    def _load(self) -> State:
        files, inspector = Stamps(), None
        try:
            rules = self._folder.load(self.path, files)
            self._declared = rules.file.product
            rules.require_rules()
            self._require_whole(rules, files)
            inspector = self._make_inspector(rules)
            self._last_ready = teaching.prepared(inspector)
            return State("ready", inspector, files)
        except Exception as error:
            problem = self._folder.plainly(error)
        # Rules whose parts cannot be taught still judge facts, which is better than having none.
        if inspector and not self._last_ready:
            return State("unready", inspector, files, problem)
        working = self._loaded.inspector
        return State("stale" if working else "unready", working, files, problem)

    def _require_whole(self, rules: Rules, files: Stamps) -> None:
        """A lost ending is meant if the file was renamed into place, or is saved a second time."""
        held, self._held = self._held, {}
        in_force, last_seen = self._loaded.inspector, self._loaded.files
        old = {source.path: source for source in in_force.rules.file.sources} if in_force else {}
        problem = None
        for source in rules.file.sources:
            before, now = last_seen.get(source.path), files[source.path]
            is_renamed = before and now and before[0] != now[0]
            is_repeated = held.get(source, now) != now
            if source.path not in old or is_renamed or is_repeated:
                continue
            if lost := lost_ending(old[source.path], source):
                self._held[source] = now
                problem = (
                    f"`{source.path.name}` ends before the end of `{lost}`, as a copy that broke off would; "
                    "if that is meant, save it once more"
                )
        if problem:
            raise LogicadError(problem)

    def _are_closed(self, files: Iterable[Path]) -> bool:
        written = [path.name for path in files if is_being_written(path)]
        self._unfinished = f"{listing(written)} is still being written" if written else None
        return not written

    def _announce(self, state: State) -> None:
        name = printable(self.path.name)
        if state.condition == "stale":
            log.error("%s: NOTHING PASSES, as the change is not in force\n%s", name, state.problem)
        elif state.condition == "unready":
            log.error("%s: not ready\n%s", name, state.problem)
        elif state.inspector:
            log.info("%s: ready, judging by the rules %s", name, state.inspector.rules.sha256[:12])


class Products:
    def __init__(self, folder: Folder, make_inspector: InspectorFactory) -> None:
        self.folder = folder
        self.make_inspector = make_inspector
        self._by_name: dict[str, Product] = {}

    def __iter__(self) -> Iterator[Product]:
        return iter(list(self._by_name.values()))

    def find(self, name: str) -> Product | None:
        return self._by_name.get(normalise(name))

    def start(self, paths: Iterable[Path], *, editing: bool) -> None:
        """Adds these, or else the folder's. With nobody at the page to mend them, mistakes stop the start."""
        named = list(dict.fromkeys(paths))
        for path in named or self.folder.rule_files():
            log.info("loading %s", printable(path.name))
            try:
                if not editing:
                    self.folder.load(path, Stamps()).require_rules()
            except LogicadError as error:
                if named or isinstance(error, LoadError):
                    raise
                log.warning("left out: %s", printable(str(error)))
                continue
            self.add(path)
        if not (editing or self._by_name):
            raise LogicadError(
                "there are no rules to serve: give `--rules FILE`, or `--edit` to start a product"
            )

    def add(self, path: Path) -> Product:
        product = Product(path, self.folder, self.make_inspector)
        if other := self.find(product.name):
            files = listing([str(other.path), str(path)])
            raise LogicadError(f"two files, {files}, are both for the product `{product.name}`")
        self._by_name[normalise(product.name)] = product
        threading.Thread(target=product.watch, daemon=True).start()
        return product

    def remove(self, product: Product) -> None:
        self._by_name.pop(normalise(product.name)).stop()

    def close(self) -> None:
        for product in self:
            product.stop()
