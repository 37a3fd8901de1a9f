"""What a name stands for, in a few lines."""

from pathlib import Path
from typing import NamedTuple

from logicad_rules.analysis.editing.index import Index
from logicad_rules.analysis.editing.occurrences import Symbol
from logicad_rules.language.diagnostics import Span
from logicad_rules.language.measures import FOREIGN, MEASURES, Defined

_MOST_LINES = 12
_DEFINED = {
    Defined.ALWAYS: "",
    Defined.IF_PRESENT: " It is undefined if the part is not there.",
    Defined.IF_SINGLE: " It is defined only if there is exactly one.",
    Defined.IF_SEVERAL: " It is defined only if there are several.",
    Defined.IF_UNMIXED: " It is defined only if there are some, all of one kind.",
}


class Hover(NamedTuple):
    """`code` is the declaration, or how a measure is written. `text` is plain words, and may be empty."""

    span: Span
    code: str
    text: str


def hover(index: Index, path: Path, offset: int) -> Hover | None:
    found = index.at(path, offset)
    if found is None:
        return None
    span, symbol = found.span, found.symbol
    if symbol.role == "measure" and symbol.name in MEASURES:
        return Hover(span, *about_measure(index, symbol.name))
    if symbol == Symbol("constant", FOREIGN) and index.file.parts:
        return Hover(span, f"part {FOREIGN}", "Built in: anything that the references do not show.")
    if not (declared := index.declared.get(symbol)):
        return None
    source = declared.source
    if symbol.role == "variable":
        return Hover(span, declared.text + source.text[declared.end :].partition(":")[0], "A variable.")
    phrase = index.declaration_before(source, declared.start)
    lines = (phrase.span if phrase else declared).text.strip().split("\n")
    code = "\n".join(lines[:_MOST_LINES] + ["…"] * (len(lines) > _MOST_LINES))
    return Hover(
        span, code, "" if source is span.source else f"From {source.path.name}, line {declared.line}."
    )


def about_measure(index: Index, name: str) -> tuple[str, str]:
    """How it is written, and what it means."""
    measure = MEASURES[name]
    noun = measure.words.noun.format(*(f"the {each}" for each in measure.arguments))
    unit = measure.unit.symbol(index.file.millimetres_per_pixel is not None)
    code = f"{name}({', '.join(measure.arguments)})" if measure.arguments else name
    defined = _DEFINED[measure.defined] if any("part" in each for each in measure.arguments) else ""
    return code, f"{noun[:1].upper()}{noun[1:]}{unit and f', in {unit}'}.{defined}"
