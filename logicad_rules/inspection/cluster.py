"""A batch on the workers of a Dask cluster, which see the rules and the photos at the same paths."""

import logging
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker

from logicad_rules import LogicadError
from logicad_rules.inspection.batch import Extras, inspect_all
from logicad_rules.inspection.fingerprint import basis_of
from logicad_rules.inspection.inputs import Input
from logicad_rules.inspection.inspector import Inspector
from logicad_rules.report.inspection import Inspection
from logicad_rules.threads import running_ahead

# A task should far outlast the few milliseconds that scheduling it takes.
_FACTS_A_TASK = 240
_PHOTOS_A_TASK = 4
_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 2


@dataclass(frozen=True)
class _Job:
    """What a worker needs to judge as this process would. It is known by `name` alone."""

    inspector: Callable[[], Inspector] = field(compare=False)
    extras: Extras | None = field(compare=False)
    basis: dict[str, str] = field(compare=False)
    name: str = field(default_factory=lambda: uuid.uuid4().hex)


class Cluster:
    def __init__(
        self, address: str, inspector: Inspector, note: Callable[[str], object], extras: Extras | None = None
    ) -> None:
        good_photo = inspector.model.good_photo
        twin = partial(
            Inspector,
            inspector.rules.file.path.absolute(),
            references=inspector.references and inspector.references.absolute(),
            model=replace(inspector.model, good_photo=good_photo and good_photo.absolute()),
            **vars(inspector.reasoning),
        )
        self._job = _Job(twin, extras, basis_of(inspector))
        self._inspector = inspector
        self._address = address
        self._note = note
        self._threads = 0
        # Dask would log, with tracebacks, what is reported here in a line.
        for logger in ("distributed", "distributed.client"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        try:
            self._client: Any = Client(  # type: ignore[no-untyped-call]
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError) as error:
            raise LogicadError(f"cannot reach a Dask scheduler at `{address}`: {error}") from None

    def inspect_all(self, inputs: Iterable[Input]) -> Iterator[Inspection]:
        """In the order of the inputs. The scheduler gives a lost worker's tasks to another."""
        try:
            started = ((chunk, self._start(chunk)) for chunk in _chunks(inputs))
            for chunk, task in running_ahead(started, lambda: 4 * max(1, self._threads)):
                yield from self._finish(chunk, task)
        except (CancelledError, ConnectionError, TimeoutError) as error:
            raise LogicadError(f"lost the Dask scheduler at `{self._address}`") from error

    def close(self) -> None:
        self._client.close()

    def _start(self, chunk: list[Input]) -> Future[list[Inspection]]:
        if self._client.status != "running":
            raise ConnectionError
        # Workers come and go, and the work in hand follows their number.
        self._threads = sum(self._client.nthreads().values())
        work = _Work(self._job, chunk, Path.cwd())
        task: Future[list[Inspection]] = self._client.submit(work.run, key=f"inspect-{uuid.uuid4().hex}")
        return task

    def _finish(self, chunk: list[Input], task: Future[list[Inspection]]) -> list[Inspection]:
        try:
            return self._result(task)
        except KilledWorker:
            if len(chunk) == 1:
                return [self._inspector.failure(chunk[0].name, "every worker that took it up died")]
            halves = chunk[: len(chunk) // 2], chunk[len(chunk) // 2 :]
            return [each for half in halves for each in self._finish(half, self._start(half))]
        except ImportError as error:
            raise LogicadError(f"a worker lacks a package: {error}") from None

    def _result(self, task: Future[list[Inspection]]) -> list[Inspection]:
        told = False
        while True:
            try:
                inspections: list[Inspection] = task.result(_PATIENCE_SECONDS)
                return inspections
            except TimeoutError:
                if self._client.status != "running":
                    raise
                if not (told or self._client.nthreads()):
                    self._note(f"waiting for a worker to join `{self._address}`")
                    told = True


def _chunks(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    chunk: list[Input] = []
    weight = 0
    for product in inputs:
        chunk.append(product)
        weight += _FACTS_A_TASK // _PHOTOS_A_TASK if product.needs_perception else 1
        if weight >= _FACTS_A_TASK:
            yield chunk
            chunk, weight = [], 0
    if chunk:
        yield chunk


@dataclass(frozen=True)
class _Work:
    """One task, as it runs on a worker. Paths in `chunk` start from `folder`."""

    job: _Job
    chunk: list[Input]
    folder: Path

    def run(self) -> list[Inspection]:
        with _SETTING_UP:
            inspector = _inspector(self.job)
        found = [
            each._replace(photo=self.folder / each.photo) if isinstance(each.photo, Path) else each
            for each in self.chunk
        ]
        return list(map(_as_named, inspect_all(inspector, found, self.job.extras), found, self.chunk))


_SETTING_UP = threading.Lock()


@lru_cache(maxsize=2)
def _inspector(job: _Job) -> Inspector:
    try:
        inspector = job.inspector()
    except LogicadError as error:
        raise LogicadError(
            f"a worker cannot load the rules, which it needs at the same path: {error}"
        ) from None
    for name, value in basis_of(inspector).items():
        if job.basis[name] != value:
            raise LogicadError(f"{name} is missing or differs on a worker")
    return inspector


def _as_named(inspection: Inspection, found: Input, given: Input) -> Inspection:
    """Puts the path that the user gave in place of the absolute one, in the reason for an error."""
    if isinstance(found.photo, Path) and isinstance(given.photo, Path) and (reason := inspection.reason):
        reason = reason.replace(f"`{found.photo}`", f"`{given.photo}`")
        return inspection.with_reason(reason)
    return inspection
