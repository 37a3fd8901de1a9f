"""A batch on the workers of a Dask cluster, which see the rules and the photos at the same paths."""

import logging
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker

from logicad_rules import LogicadError, Result, Verdict, load
from logicad_rules.inspection.batch import inspect_all, running_ahead
from logicad_rules.inspection.fingerprint import references_sha256
from logicad_rules.inspection.inputs import Input
from logicad_rules.inspection.inspector import Inspector, Options
from logicad_rules.report.inspection import Inspection

# A task should far outlast the few milliseconds that scheduling it takes.
_FACTS_A_TASK = 240
_PHOTOS_A_TASK = 4
_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 2


@dataclass(frozen=True)
class _Job:
    """What a worker needs to judge as this process would. It is known by `name` alone."""

    rules: Path = field(compare=False)
    options: Options = field(compare=False)
    basis: dict[str, str] = field(compare=False)
    name: str = field(default_factory=lambda: uuid.uuid4().hex)


class Cluster:
    def __init__(self, address: str, inspector: Inspector, note: Callable[[str], object]) -> None:
        options, good_photo = inspector.options, inspector.options.model.good_photo
        options = replace(
            options,
            references=options.references and options.references.absolute(),
            model=replace(options.model, good_photo=good_photo and good_photo.absolute()),
        )
        self._job = _Job(inspector.rules.file.path.absolute(), options, _basis(inspector))
        self._rules = inspector.rules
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
            started = ((lot, self._start(lot)) for lot in _lots(inputs))
            for lot, task in running_ahead(started, lambda: 4 * max(1, self._threads)):
                yield from self._finish(lot, task)
        except (CancelledError, ConnectionError, TimeoutError) as error:
            raise LogicadError(f"lost the Dask scheduler at `{self._address}`") from error

    def close(self) -> None:
        self._client.close()

    def _start(self, lot: list[Input]) -> Future[list[Inspection]]:
        if self._client.status != "running":
            raise ConnectionError
        # Workers come and go, and the work in hand follows their number.
        self._threads = sum(self._client.nthreads().values())
        work = _Work(self._job, lot, Path.cwd())
        task: Future[list[Inspection]] = self._client.submit(work.run, key=f"inspect-{uuid.uuid4().hex}")
        return task

    def _finish(self, lot: list[Input], task: Future[list[Inspection]]) -> list[Inspection]:
        try:
            return self._result(task)
        except KilledWorker:
            if len(lot) == 1:
                failure = Result(Verdict.ERROR, reason="every worker that took it up died")
                return [
                    Inspection.of(self._rules, failure, input=lot[0].name, setup_sha256=self._rules.sha256)
                ]
            halves = lot[: len(lot) // 2], lot[len(lot) // 2 :]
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


def _lots(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    lot: list[Input] = []
    weight = 0
    for product in inputs:
        lot.append(product)
        weight += 1 if product.facts is not None else _FACTS_A_TASK // _PHOTOS_A_TASK
        if weight >= _FACTS_A_TASK:
            yield lot
            lot, weight = [], 0
    if lot:
        yield lot


def _basis(inspector: Inspector) -> dict[str, str]:
    return {
        "version of logicad-rules": version("logicad-rules"),
        "rule file": inspector.rules.sha256,
        "reference photo, or none": references_sha256(inspector.rules.file, inspector.options.references),
    }


@dataclass(frozen=True)
class _Work:
    """One task, as it runs on a worker. Paths in `lot` start from `folder`."""

    job: _Job
    lot: list[Input]
    folder: Path

    def run(self) -> list[Inspection]:
        with _SETTING_UP:
            inspector = _inspector(self.job)
        found = [
            each._replace(photo=self.folder / each.photo) if isinstance(each.photo, Path) else each
            for each in self.lot
        ]
        return list(map(_as_named, inspect_all(inspector, found), found, self.lot))


_SETTING_UP = threading.Lock()


@lru_cache(maxsize=2)
def _inspector(job: _Job) -> Inspector:
    try:
        inspector = Inspector(load(job.rules), job.options)
    except LogicadError as error:
        raise LogicadError(
            f"a worker cannot load the rules, which it needs at the same path: {error}"
        ) from None
    for name, value in _basis(inspector).items():
        if job.basis[name] != value:
            raise LogicadError(f"a worker has a different {name}")
    return inspector


def _as_named(inspection: Inspection, found: Input, given: Input) -> Inspection:
    """A reason names the photo as the user did."""
    if (
        isinstance(found.photo, Path)
        and isinstance(given.photo, Path)
        and (reason := inspection.result.reason)
    ):
        reason = reason.replace(f"`{found.photo}`", f"`{given.photo}`")
        return inspection.with_reason(reason)
    return inspection
