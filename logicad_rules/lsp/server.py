"""The requests and notifications that the language server answers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from logicad_rules.analysis.editing.completion import completions
from logicad_rules.analysis.editing.hover import hover
from logicad_rules.analysis.editing.index import Index
from logicad_rules.analysis.editing.removal import undeclared, without_learned
from logicad_rules.analysis.editing.rename import renamable, rename
from logicad_rules.analysis.editing.workspace import rule_files
from logicad_rules.errors import LogicadError
from logicad_rules.language.diagnostics import Span, listing
from logicad_rules.lsp.diagnostics import Publisher
from logicad_rules.lsp.files import Files, path_of
from logicad_rules.version import VERSION

_KINDS = {
    "keyword": types.CompletionItemKind.Keyword,
    "sort": types.CompletionItemKind.Enum,
    "constant": types.CompletionItemKind.EnumMember,
    "part": types.CompletionItemKind.Class,
    "zone": types.CompletionItemKind.Field,
    "predicate": types.CompletionItemKind.Function,
    "measure": types.CompletionItemKind.Function,
    "rule": types.CompletionItemKind.Reference,
    "variable": types.CompletionItemKind.Variable,
}


class Cursor(NamedTuple):
    symbols: Index
    path: Path
    offset: int


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls counts a form feed as a line end, which editors do not, so it must not patch texts.
        super().__init__("logicad-rules", VERSION, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.publisher = Publisher(self)
        self._saved: list[Path] = []

    def files(self, *, rescan: bool = False) -> Files:
        if rescan:
            beside = [path_of(each.uri).parent for each in self.workspace.text_documents.values()]
            roots = [self.workspace.root_uri, *(each.uri for each in self.workspace.folders.values())]
            self._saved = rule_files([*beside, *map(path_of, filter(None, roots))])
        return Files(self, self._saved)


server = Server()


def _cursor(files: Files, document: types.TextDocumentIdentifier, position: types.Position) -> Cursor:
    path = path_of(document.uri)
    return Cursor(files.workspace.index(path), path, files.lines(path).offset(position))


def _location(files: Files, span: Span) -> types.Location:
    return types.Location(files.uri(span.source.path), files.lines(span.source.path).range(span))


def _edit(files: Files, texts: dict[Path, str]) -> types.WorkspaceEdit:
    return types.WorkspaceEdit({files.uri(path): files.lines(path).edits(new) for path, new in texts.items()})


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except LogicadError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def files_changed(params: types.DidSaveTextDocumentParams) -> None:
    server.publisher.refresh(server.files(rescan=True), path_of(params.text_document.uri))


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def text_changed(params: types.DidChangeTextDocumentParams) -> None:
    server.publisher.refresh(server.files(), path_of(params.text_document.uri))


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["("]))
def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    files = server.files()
    # The diagnostics already say why a file cannot be read at all.
    with suppress(LogicadError):
        offers = completions(*_cursor(files, params.text_document, params.position))
        return [
            types.CompletionItem(
                each.label, kind=_KINDS[each.role], detail=each.detail, sort_text=f"{place:05}"
            )
            for place, each in enumerate(offers)
        ]
    return []


@server.feature(types.TEXT_DOCUMENT_HOVER)
def explain(params: types.HoverParams) -> types.Hover | None:
    files = server.files()
    with suppress(LogicadError):
        if found := hover(*_cursor(files, params.text_document, params.position)):
            # The user's own backticks and file names must not become markup.
            fence = "```" + max(re.findall("`+", found.code), key=len, default="")
            text = re.sub(r"([\\`*_\[<&])", r"\\\1", found.text)
            markdown = f"{fence}logic\n{found.code}\n{fence}\n{text}"
            contents = types.MarkupContent(types.MarkupKind.Markdown, markdown)
            return types.Hover(contents, _location(files, found.span).range)
    return None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def define(params: types.DefinitionParams) -> types.Location | None:
    files = server.files()
    with suppress(LogicadError):
        index, path, offset = _cursor(files, params.text_document, params.position)
        if span := index.definition(path, offset):
            return _location(files, span)
    return None


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: types.PrepareRenameParams) -> types.Range:
    files = server.files()
    with _refusing():
        return _location(files, renamable(*_cursor(files, params.text_document, params.position)).span).range


@server.feature(types.TEXT_DOCUMENT_RENAME)
def rename_symbol(params: types.RenameParams) -> types.WorkspaceEdit:
    files = server.files(rescan=True)
    with _refusing():
        cursor = _cursor(files, params.text_document, params.position)
        return _edit(files, rename(*cursor, params.new_name, files.workspace.others(cursor.symbols)))


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    if not params.context.diagnostics:
        return []
    files = server.files()
    with suppress(LogicadError):
        index = files.workspace.index(path_of(params.text_document.uri))
        if names := undeclared(index):
            edit = _edit(files, {index.path: without_learned(index, names)})
            title = f"Remove the learned rules about {listing(names)}"
            return [types.CodeAction(title, types.CodeActionKind.QuickFix, edit=edit)]
    return []
