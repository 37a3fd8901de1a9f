"""The editor's documents, as a workspace of paths."""

from pathlib import Path
from urllib.parse import quote

from pygls import uris
from pygls.lsp.server import LanguageServer

from logicad_rules.analysis.editing.workspace import Workspace
from logicad_rules.errors import LogicadError
from logicad_rules.language.text import decode
from logicad_rules.lsp.positions import Lines


def path_of(uri: str) -> Path:
    """A document that has no file yet is taken to lie in the working folder."""
    return Path(uris.to_fs_path(uri) or quote(uri, safe="")).resolve()


class Files:
    """They stay as they were when this was made, so other threads may read them."""

    def __init__(self, server: LanguageServer, saved: list[Path]) -> None:
        self._codec = server.workspace.position_codec
        self._open = {path_of(each.uri): each for each in server.workspace.text_documents.values()}
        self.workspace = Workspace({path: each.source for path, each in self._open.items()}, saved)

    def uri(self, path: Path) -> str:
        """An open file's is spelt as the editor spelt it."""
        document = self._open.get(path.resolve())
        return document.uri if document else path.resolve().as_uri()

    def lines(self, path: Path) -> Lines:
        try:
            text = self.workspace.texts.get(path.resolve()) or decode(self.workspace.read(path), path)
        except LogicadError:
            text = ""
        return Lines(text, self._codec)
