"""A rule file as the page has it, saved or not."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from logicad_rules import Rules
from logicad_rules.analysis.editing.index import Index
from logicad_rules.authoring.markup import Markup
from logicad_rules.authoring.photos import Photos
from logicad_rules.errors import needing
from logicad_rules.language.includes import Sources
from logicad_rules.language.text import decode, tidy
from logicad_rules.line.folder import Folder, Stamps


@dataclass(frozen=True)
class Draft:
    """The `text` for the file at `path`, and those of other files that a rename went through.

    `includes` has them by their real paths.
    """

    folder: Folder
    path: Path
    text: str
    includes: Mapping[Path, str]

    @property
    def texts(self) -> dict[Path, str]:
        return {**self.includes, self.path: self.text}

    @property
    def photos(self) -> Photos:
        return Photos.beside(self.folder, self.path)

    @cached_property
    def markup(self) -> Markup:
        read = self.folder.reader(Stamps(), self.texts)
        declarations = Sources([], read).declarations(self.path, read(self.path))
        return Markup(self.text, [each for each in declarations if each.span.source.path != self.path])

    @cached_property
    def index(self) -> Index:
        return Index(self.path, self.folder.reader(Stamps(), self.texts))

    def with_texts(self, texts: Mapping[Path, str]) -> "Draft":
        changed = {path.resolve(): text for path, text in texts.items()}
        text = changed.pop(self.path.resolve(), self.text)
        return replace(self, text=text, includes={**self.includes, **changed})

    def for_file(self, path: Path) -> "Draft":
        """Another product's rule file, as it would be with this draft saved."""
        text = self.folder.reader(Stamps(), self.texts)(path)
        return Draft(self.folder, path, tidy(decode(text, path)), self.texts)

    def load(self, stamps: Stamps | None = None) -> Rules:
        """With every check that the line makes short of teaching, which `Editor.save` adds."""
        rules = self.folder.load(self.path, Stamps() if stamps is None else stamps, self.texts)
        # Parts with no reference are those of the caller's own detector.
        if rules.file.references if rules.file.parts else rules.file.good:
            with needing("marking parts", "vision"):
                from logicad_perception.parts import check_marks
            check_marks(rules, self.folder.references)
        return rules
