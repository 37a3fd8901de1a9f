"""pygls's own client, talking to `logicad-rules lsp` in another process."""

import asyncio
import re
import sys
from collections import defaultdict
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.lsp.client import LanguageClient

SECONDS = 60


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("editor", "1")
        self.texts, self._published = {}, defaultdict(asyncio.Queue)

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self._published[params.uri].put_nowait(params.diagnostics)

    def type(self, uri, text):
        """Opens the document, or replaces its text."""
        self._published.clear()
        if uri in self.texts:
            document = types.VersionedTextDocumentIdentifier(version=2, uri=uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            item = types.TextDocumentItem(uri, "logic", 1, text)
            self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[uri] = text

    async def diagnostics(self, uri, count):
        """The next that are so many. Slow lint is preceded by none."""
        while len(found := await self._published[uri].get()) != count:
            pass
        return found

    def place(self, uri, word):
        """Where the word last starts, in UTF-16."""
        *above, line = re.split(r"\r?\n", self.texts[uri].rpartition(word)[0])
        position = types.Position(len(above), len(line.encode("utf-16-le")) // 2)
        return {"text_document": types.TextDocumentIdentifier(uri), "position": position}


def applied(text, edits):
    lines = [line.encode("utf-16-le") for line in re.split(r"(?<=\n)", text)]
    units = b"".join(lines)
    for edit in reversed(edits):
        start, end = (
            len(b"".join(lines[: p.line])) + 2 * p.character for p in (edit.range.start, edit.range.end)
        )
        units = units[:start] + edit.new_text.encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")


@asynccontextmanager
async def editor_in(folder):
    editor = Editor()
    await editor.start_io(sys.executable, "-m", "logicad_rules", "lsp", "--stdio")
    try:
        async with asyncio.timeout(SECONDS):
            await editor.initialize_async(
                types.InitializeParams(types.ClientCapabilities(), root_uri=folder.as_uri())
            )
            editor.initialized(types.InitializedParams())
            yield editor
    finally:
        async with asyncio.timeout(SECONDS):
            await editor.shutdown_async(None)
            editor.exit(None)
            await editor.stop()
