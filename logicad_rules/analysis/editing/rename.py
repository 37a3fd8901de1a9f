"""Renaming a symbol in every file that uses it."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from logicad_rules.analysis.editing.index import Index
from logicad_rules.analysis.editing.learned import NAMES_LINE, Edit, edited, learned_paragraphs, retagged
from logicad_rules.analysis.editing.lexicon import NAME
from logicad_rules.analysis.editing.occurrences import Occurrence, Symbol
from logicad_rules.errors import LogicadError
from logicad_rules.language.diagnostics import Source, Span
from logicad_rules.language.words import normalise


def renamable(index: Index, path: Path, offset: int) -> Occurrence:
    found = index.at(path, offset)
    if found is None:
        raise LogicadError("there is no name here to rename")
    if found.symbol not in index.declared:
        raise LogicadError(f"`{found.span.text}` is built in or not declared, so it cannot be renamed")
    if unread := next((each for each in index.declarations if each.kind == "unread"), None):
        raise LogicadError(f"the rules cannot be read from line {unread.span.line} on: mend that first")
    return found


def rename(index: Index, path: Path, offset: int, new: str, others: Sequence[Index] = ()) -> dict[Path, str]:
    """The new text of each file that changes. Learned rules are renamed along, and stay learned.

    `others` are further rule files. Those that share the name through an included file follow.
    """
    symbol, new = renamable(index, path, offset).symbol, unicodedata.normalize("NFC", new.strip())
    if not NAME.fullmatch(new):
        raise LogicadError(f"`{new}` is not a name: start with a letter, and use letters, digits and `_`")
    old, shared = index.declared[symbol].text, _sharing(index, symbol, others)
    edits: dict[str, set[Edit]] = defaultdict(set)
    sources: dict[str, Source] = {}
    for each, own in shared:
        learned = _learned(each, own, old, new) if own.role == "constant" else ()
        for span, text in (*((use.span, new) for use in each.uses(own)), *learned):
            sources.setdefault(_file(span), span.source)
            edits[_file(span)].add((span.start, span.end, text))
    texts = {file: edited(source.text, edits[file]) for file, source in sources.items()}
    for each, _ in shared:
        if not _means_the_same(each, texts):
            where = "" if each is index else f" in `{each.path.name}`"
            raise LogicadError(f"`{new}` is a keyword or already has a meaning{where}: choose another name")
    texts = {file: retagged(sources[file].text, text) for file, text in texts.items()}
    if normalise(old) != normalise(new) and any(_is_in_marks_file(*each) for each in shared):
        home = _file(index.declared[symbol])
        texts[home] = f"{texts[home].rstrip()}\n\nsynonym {new}: {old}  # as the file of marks has it\n"
    return {source.path: texts[file] for file, source in sources.items() if texts[file] != source.text}


def _file(span: Span) -> str:
    return os.path.realpath(span.source.path)


def _sharing(index: Index, symbol: Symbol, others: Sequence[Index]) -> list[tuple[Index, Symbol]]:
    """Each rule file that has one of the places to rename, with its own symbol there."""
    shared, pending = [(index, symbol)], list(others)
    for known, own in shared:
        places = {use.span.source.path: use.span.start for use in known.uses(own)}
        for path, start in places.items():
            for other in [each for each in pending if os.path.realpath(path) in each.sources]:
                if found := other.at(path, start):
                    pending.remove(other)
                    shared.append((other, found.symbol))
    return shared


def _learned(index: Index, symbol: Symbol, old: str, new: str) -> Iterator[tuple[Span, str]]:
    """The names and descriptions that `learn` made from the old name."""
    words = re.compile(rf"(?<![^\W_]){re.escape(old.strip('_')).replace('_', '[_ ]')}(?![^\W_])")
    stem, source = new.strip("_") if NAME.match(new.strip("_")) else new, index.source
    rules = {each.name: each for each in learned_paragraphs(source.text) if each.keyword == "rule"}
    uses = [each.span.start for each in index.uses(symbol) if each.span.source is source]
    taken = {each.name for each in index.declared if each.role == "rule"}
    renamed = {}
    for name, rule in rules.items():
        if not any(rule.start <= start < rule.end for start in uses):
            continue
        if (other := words.sub(stem, name, 1)) != name and normalise(other) not in taken:
            renamed[name] = other
            yield from ((each.span, other) for each in index.uses(Symbol("rule", normalise(name))))
        declaration = index.declaration_before(source, rule.start)
        if declaration and declaration.kind == "rule" and (text := declaration.items[1]):
            yield text.span, words.sub(new.replace("_", " ").strip(), text.span.text)
    for line in NAMES_LINE.finditer(source.text):
        names = re.findall(r"\w+", line[1])
        # A rule that the user deleted or edited must not come back under the new name.
        withheld = [words.sub(stem, name, 1) for name in names if name not in rules]
        listed = dict.fromkeys([*(renamed.get(name, name) for name in names), *withheld])
        yield Span(source, *line.span(1)), ", ".join(listed)


def _means_the_same(before: Index, texts: Mapping[str, str]) -> bool:
    """Whether, with these texts, the same names refer to each other as before, and no mistake is new."""

    def read(path: Path) -> bytes:
        file = os.path.realpath(path)
        return texts[file].encode() if file in texts else before.read(path)

    def links(index: Index) -> list[int]:
        first: dict[Symbol, int] = {}
        return [first.setdefault(each.symbol, len(first)) for each in index.occurrences]

    after = Index(before.path, read)
    return after.mistakes <= before.mistakes and links(after) == links(before)


def _is_in_marks_file(index: Index, symbol: Symbol) -> bool:
    """Such a file is another tool's, and keeps the old name."""
    marked = [part for part in index.file.parts.values() if not part.selection]
    names = [name for part in marked for name in (part.name, *(part.kinds.constants if part.kinds else ()))]
    has_file = any(each.marks_file for each in index.file.references)
    return has_file and symbol.role == "constant" and symbol.name in map(normalise, names)
