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
from logicad_rules.files import Walk
from logicad_rules.inspection.batch import Extras, inspect_all, with_progress
from logicad_rules.inspection.detections import saved_detections
from logicad_rules.inspection.inputs import Input, Inputs, find_inputs
from logicad_rules.inspection.inspector import Inspector
from logicad_rules.report.attachments import attach, is_attachment
from logicad_rules.report.inspection import Inspection
from logicad_rules.report.records import CSV_HEADER, csv_line, json_line
from logicad_rules.report.text import TextReport, wants_colour

if TYPE_CHECKING:
    from logicad_rules.inspection.journal import Journal, Reported


@dataclass(frozen=True)
class Run:
    """The fields are the options of the command."""

    paths: Sequence[str]
    # External facts that hold of every product.
    facts: str = ""
    detections: Path | None = None
    classes: Path | None = None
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
        inspector.perception.require_external(self.facts)
        for gap in inspector.rules.scene(self.facts).gaps if self.facts else ():
            raise LogicadError(f"`--facts` takes the facts themselves: {gap.reason}")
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

        def count(verdict: Verdict, reported: "Reported | None") -> None:
            verdicts[verdict] += 1
            if report and reported:
                report.add(*reported)

        walk = Walk(self._own_files, note)
        found = partial(
            Inputs,
            self.paths,
            paired=bool(inspector.perception.external),
            detections=saved_detections(inspector.rules, self.detections, self.classes),
        )
        inputs: Iterable[Input] = map(self._with_facts, found(walk))
        with ExitStack() as stack:
            inspect = self._inspecting(inspector, stack, note)
            journal = None
            if self.output:
                journal = stack.enter_context(closing(self._journal(self.output, inspector)))
                for verdict, reported in journal.earlier():
                    count(verdict, reported)
                if verdicts:
                    note(f"going on after the {verdicts.total()} results in `{self.output}`")
                inputs = journal.remaining(inputs)
            elif self.format == "csv":
                stream.write(CSV_HEADER)
            render = self._renderer(journal, stream)
            inspections = with_progress(
                inspect(inputs), partial(_left, found(Walk(self._own_files)), verdicts.total())
            )
            for inspection in map(self._attached, stack.enter_context(closing(inspections))):
                verdicts[inspection.verdict] += 1
                reported = report.take(inspection) if report else None
                if journal:
                    journal.write(render(inspection), inspection.verdict, reported)
                else:
                    stream.write(render(inspection))
                    stream.flush()
            for reported in journal.finish() if journal else ():
                count(Verdict.ERROR, reported)
            if report:
                report.save()
            if journal and not self.resume:
                journal.discard()
        if verdicts.total() > 1 or walk.passed_over:
            note(_summary(verdicts, walk.passed_over))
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
        from logicad_rules.inspection.journal import Journal, model_settings_of, settings_of

        settings = settings_of(inspector) | {
            "`--facts`": self.facts,
            "`--detections`": str(self.detections),
            "`--format`": self.format,
            "the option `repair`": str(self.repair),
            "`--overlay`": str(self.overlay),
            "`--proofs`": str(self.proofs),
            "`--report`": str(bool(self.report)),
            # Under another spelling of a path, its photos would have other names and be checked twice.
            "the list of paths": ascii([path.rstrip("/") for path in self.paths]),
        }
        header = CSV_HEADER if self.format == "csv" else ""
        return Journal(output, settings, model_settings_of(inspector), header, resume=self.resume)

    def _with_facts(self, product: Input) -> Input:
        return product._replace(facts=f"{product.facts or ''}\n{self.facts}") if self.facts else product

    def _renderer(self, journal: "Journal | None", stream: TextIO) -> Callable[[Inspection], str]:
        if self.format == "csv":
            return partial(csv_line, columns=(journal.header if journal else CSV_HEADER).strip().split(","))
        return (
            json_line
            if self.format == "jsonl"
            else TextReport(colour=not journal and wants_colour(stream)).lines
        )

    def _attached(self, inspection: Inspection) -> Inspection:
        if self.proofs and inspection.proof:
            attach(self.proofs, inspection.input, ".proof", inspection.proof.encode())
        if self.overlay and inspection.jpeg:
            path = attach(self.overlay, inspection.input, ".jpg", inspection.jpeg)
            return replace(inspection, overlay_file=str(path))
        return inspection


def _left(inputs: Inputs, done: int) -> int | None:
    total = inputs.count()
    return total and max(0, total - done)


def _summary(verdicts: Counter[Verdict], passed_over: Counter[str]) -> str:
    counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict if verdicts[verdict])
    others = ", ".join(f"{count} {kind}" for kind, count in passed_over.most_common())
    checked = f"{verdicts.total()} checked: {counts}"
    return f"{checked}; {passed_over.total()} passed over: {others}" if others else checked
