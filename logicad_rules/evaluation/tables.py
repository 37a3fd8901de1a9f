"""An evaluation's figures, for a person at a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from logicad_rules.evaluation.scores import Figures
from logicad_rules.language.diagnostics import printable

_SCORES = {"f1": "F1", "auroc": "AUROC", "f1_max": "F1-max"}


def as_text(figures: Figures) -> str:
    sections = (_summary, _folders, _rules, _mistakes, _notes)
    blocks = ("".join(f"{printable(line)}\n" for line in section(figures)) for section in sections)
    return "\n".join(filter(None, blocks))


def _summary(figures: Figures) -> Iterator[str]:
    good, bad = figures["good"], figures["bad"]
    rows = []
    if bad:
        rows.append(("escapes", f"{figures['escapes']} of {bad} bad"))
    if good:
        rows.append(("false rejects", f"{figures['false_rejects']} of {good} good"))
    rows.append(("unknowns", f"{figures['unknowns']}, counted as rejects"))
    if figures["errors"]:
        rows.append(("errors", f"{len(figures['errors'])}, not scored"))
    if good and bad:
        baseline = f"(rejecting everything: {_cell(figures['f1_rejecting_everything'])})"
        rows += [
            ("F1", f"{_cell(figures['f1'])}  {baseline}"),
            ("AUROC", _cell(figures["auroc"])),
            ("F1-max", f"{_cell(figures['f1_max'])}  {baseline}"),
        ]
    if figures["embedding_auroc"] is not None:
        scores = f"AUROC {_cell(figures['embedding_auroc'])}, F1-max {_cell(figures['embedding_f1_max'])}"
        rows.append(("embedding_score", scores))
    if figures["tokens"]:
        cost = "{prompt} prompt, {completion} completion, in {calls} calls; {cached} answers were cached"
        rows.append(("tokens", cost.format_map(figures["tokens"])))
    rows.append(("setup", figures["setup_sha256"][:12]))
    return (f"{name:<16} {value}" for name, value in rows)


def _folders(figures: Figures) -> Iterator[str]:
    columns = {name: name for name in ("normal", "anomalous", "unknown")}
    if figures["good"] and figures["bad"]:
        columns |= _SCORES
    return _table("folder", columns, figures["by_folder"])


def _rules(figures: Figures) -> Iterator[str]:
    columns = {"bad": "bad caught", "bad_alone": "by it alone"} if figures["bad"] else {}
    if figures["good"]:
        columns["good"] = "good rejected"
    return _table("rule", columns, figures["by_rule"] if columns else {})


def _mistakes(figures: Figures) -> Iterator[str]:
    # Escapes come first, as they do the most harm.
    for each in sorted(figures["mistakes"], key=lambda each: each["mistake"]):
        why = ", ".join(each["rules"]) or (each["reason"] and f"unknown: {each['reason']}") or ""
        yield f"{each['mistake']:<12}  {each['input']}  {why}".rstrip()
    yield from (f"{'error':<12}  {each['input']}  {each['reason']}" for each in figures["errors"])


def _notes(figures: Figures) -> Iterator[str]:
    return (f"note: {note}" for note in figures["notes"])


def _table(heading: str, columns: dict[str, str], rows: dict[str, Figures]) -> Iterator[str]:
    if rows:
        cells = ([name, *(_cell(row[column]) for column in columns)] for name, row in rows.items())
        yield from _aligned([[heading, *columns.values()], *cells])


def _aligned(rows: Sequence[Sequence[str]]) -> Iterable[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in rows)


def _cell(value: float | None) -> str:
    return "" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)
