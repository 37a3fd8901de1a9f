"""One run of `check`: from paths to results, overlays, proofs and a report."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from logicad_rules import LogicadError, Verdict
from logicad_rules.errors import needing
from logicad_rules.inspection.batch import Extras, inspect_all, with_progress
from logicad_rules.inspection.inputs import Input, find_inputs
from logicad_rules.inspection.inspector import Inspector
from logicad_rules.report.attachments import attach, is_attachment
from logicad_rules.report.inspection import Inspection
from logicad_rules.report.records import CSV_HEADER, csv_line, json_line
from logicad_rules.report.text import TextReport, wants_colour

if TYPE_CHECKING:
    from logicad_rules.inspection.journal import Journal


@dataclass(frozen=True)
class Run:
    """The fields are the options of the command."""

    paths: Sequence[str]
    format: str = "text"
    repair: bool = False
    output: Path | None = None
    resume: bool = False
    overlay: Path | None = None
    proofs: Path | None = None
    report: Path | None = None
    cluster: str | None = None

    def check(self, inspector: Inspector, stream: TextIO, note: Callable[[str], object]) -> Counter[Verdict]:
        """Results go to `output`, or else to `stream`. The counts include those of earlier runs."""
        self._require_sound()
        if not self.cluster and (self.proofs or inspector.reasoning.prover == "prover9"):
            from logicad_rules.provers.prover9.prover import find_program

            find_program()
        for folder in self._folders:
            folder.mkdir(parents=True, exist_ok=True)
        report = None
        if self.report:
            from logicad_rules.report.html import HtmlReport

            report = HtmlReport(inspector.rules, self.report)
        verdicts: Counter[Verdict] = Counter()
        inputs = find_inputs(self.paths, skip=self._own_files, note=note)
        with ExitStack() as stack:
            inspect = self._inspecting(inspector, stack, note)
            journal = self.output and stack.enter_context(closing(self._journal(self.output, inspector)))
            if journal:
                for verdict, reported in journal.earlier():
                    verdicts[verdict] += 1
                    if report and reported:
                        report.add(*reported)
                if verdicts:
                    note(f"going on after the {verdicts.total()} results in `{self.output}`")
                inputs = journal.remaining(inputs)
            elif self.format == "csv":
                stream.write(CSV_HEADER)
            render = self._renderer(colour=not journal and wants_colour(stream))
            inspections = with_progress(inspect(inputs), partial(self._count, verdicts.total()))
            for inspection in map(self._attached, stack.enter_context(closing(inspections))):
                verdicts[inspection.verdict] += 1
                reported = report.take(inspection) if report else None
                if journal:
                    journal.write(render(inspection), inspection.verdict, reported)
                else:
                    stream.write(render(inspection))
                    stream.flush()
            if journal:
                journal.finish()
            if report:
                report.save()
            if journal and not self.resume:
                journal.discard()
        if verdicts.total() > 1:
            counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict if verdicts[verdict])
            note(f"{verdicts.total()} checked: {counts}")
        return verdicts

    @property
    def _folders(self) -> list[Path]:
        return [folder for folder in (self.overlay, self.proofs) if folder]

    @property
    def _destination(self) -> Path:
        """Read as an input, each of its results would give another. The shell may have opened it."""
        return self.output or Path("/dev/stdout")

    @property
    def _own_files(self) -> list[Path]:
        return [*self._folders, self._destination]

    def _require_sound(self) -> None:
        if self.resume and not self.output:
            raise LogicadError("`--resume` needs `--output FILE`, the results to go on with")
        if self.output and self.report and self.output.resolve() == self.report.resolve():
            raise LogicadError(f"`--output` and `--report` both name `{self.output}`; give each its own file")
        paths = {os.path.realpath(path): path for path in self.paths}
        if self.overlay and os.path.realpath(self.overlay) in paths:
            raise LogicadError(
                f"overlays in `{self.overlay}` would be checked as photos; give them their own folder"
            )
        for folder in self._folders:
            # Among the inputs it is passed over, and with it any product that it holds.
            if folder.is_dir() and not paths.keys().isdisjoint(map(str, folder.resolve().parents)):
                for each in find_inputs([folder]):
                    if each.name != str(folder) and not is_attachment(each.name):
                        raise LogicadError(f"`{each.name}` would go unchecked; save into an empty folder")
        if path := paths.get(os.path.realpath(self._destination)):
            raise LogicadError(f"`{path}` is both an input and where the results go; write them elsewhere")

    def _inspecting(
        self, inspector: Inspector, stack: ExitStack, note: Callable[[str], object]
    ) -> Callable[[Iterable[Input]], Iterator[Inspection]]:
        extras = Extras(self.repair, picture=bool(self.overlay or self.report), proof=bool(self.proofs))
        if not self.cluster:
            return partial(inspect_all, inspector, extras=extras)
        with needing("`--cluster`", "cluster"):
            from logicad_rules.inspection.cluster import Cluster

        return stack.enter_context(closing(Cluster(self.cluster, inspector, note, extras))).inspect_all

    def _journal(self, output: Path, inspector: Inspector) -> "Journal":
        from logicad_rules.inspection.journal import Journal, settings_of

        settings = settings_of(inspector) | {
            "`--format`": self.format,
            "the option `repair`": str(self.repair),
            "`--overlay`": str(self.overlay),
            "`--proofs`": str(self.proofs),
            "`--report`": str(bool(self.report)),
            # Under another spelling of a path, its photos would have other names and be checked twice.
            "the list of paths": ascii([path.rstrip("/") for path in self.paths]),
        }
        return Journal(output, settings, CSV_HEADER if self.format == "csv" else "", resume=self.resume)

    def _renderer(self, *, colour: bool) -> Callable[[Inspection], str]:
        return {"text": TextReport(colour=colour).lines, "jsonl": json_line, "csv": csv_line}[self.format]

    def _count(self, done: int) -> int | None:
        # A pipe can be read only once.
        if all(Path(path).is_file() or Path(path).is_dir() for path in self.paths):
            return max(0, sum(1 for _ in find_inputs(self.paths, skip=self._own_files)) - done)
        return None

    def _attached(self, inspection: Inspection) -> Inspection:
        if self.proofs and inspection.proof:
            attach(self.proofs, inspection.input, ".proof", inspection.proof.encode())
        if self.overlay and inspection.jpeg:
            path = attach(self.overlay, inspection.input, ".jpg", inspection.jpeg)
            return replace(inspection, overlay_file=str(path))
        return inspection
