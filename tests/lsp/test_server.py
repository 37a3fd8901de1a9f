import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.workspace import PositionCodec

from logicad_rules.language.text import tidy
from logicad_rules.lsp.positions import Lines
from tests.lsp.client import applied, editor_in
from tests.lsp.texts import learned

# As Windows and macOS may save it: with CR LF, and with the accent apart from its letter.
MAIN = """product a\r
include "../shared/words.logic"\r
rule r "🙂 e\u0301": sealed and cafe\u0301 and not lose\r
"""
WORDS = 'predicate sealed "`on`"\npredicate café\npredicate loose default false\n'


@pytest.mark.parametrize("text", ["", "a", "a\n", "a\r\nb\rc", "🙂e\u0301 x\x0cy\u2028z\n\ufb01"])
def test_every_offset_has_its_position(text):
    lines, offsets = Lines(text, PositionCodec()), range(len(tidy(text)) + 1)
    assert [lines.offset(lines.position(each)) for each in offsets] == list(offsets)
    assert lines.offset(types.Position(99, 99)) == offsets[-1]


@pytest.mark.slow
def test_a_session_across_includes(tmp_path):
    main, words, other = (tmp_path / each for each in ("a b/a.logic", "shared/words.logic", "c/other.logic"))
    for path, text in ((main, MAIN), (words, WORDS), (other, 'include "../shared/words.logic" rule s: café')):
        path.parent.mkdir()
        path.write_bytes(text.encode())
    uri = main.as_uri()

    async def session():
        async with editor_in(tmp_path) as editor:
            editor.type(uri, MAIN)
            (error,) = await editor.diagnostics(uri, 1)
            assert error.message == "unknown predicate `lose`\ndid you mean `loose`?"
            assert error.range.start == editor.place(uri, "lose")["position"]
            offers = await editor.text_document_completion_async(
                types.CompletionParams(**editor.place(uri, "se"))
            )
            assert offers[0].label == "loose"

            fixed = MAIN.replace("lose", "loose")
            editor.type(uri, f"{fixed}rule again: sealed")
            (warning,) = await editor.diagnostics(uri, 1)
            assert (warning.code, warning.severity) == ("implied", types.DiagnosticSeverity.Warning)
            editor.type(uri, fixed)
            await editor.diagnostics(uri, 0)

            hover = await editor.text_document_hover_async(types.HoverParams(**editor.place(uri, "sealed")))
            assert (
                hover.contents.value == '````logic\npredicate sealed "`on`"\n````\nFrom words.logic, line 1.'
            )
            here = editor.place(uri, "cafe")
            found = await editor.text_document_definition_async(types.DefinitionParams(**here))
            assert (found.uri, str(found.range)) == (words.as_uri(), "1:10-1:14")

            word = await editor.text_document_prepare_rename_async(types.PrepareRenameParams(**here))
            assert word.end.character - word.start.character == 5
            edit = await editor.text_document_rename_async(types.RenameParams(**here, new_name="tea"))
            assert applied(fixed, edit.changes[uri]) == fixed.replace("cafe\u0301", "tea").replace(
                "e\u0301", "é"
            )
            assert applied(WORDS, edit.changes[words.as_uri()]) == WORDS.replace("café", "tea")
            assert applied(other.read_text("utf-8"), edit.changes[other.as_uri()]).endswith("rule s: tea")
            with pytest.raises(JsonRpcException, match="already has a meaning"):
                await editor.text_document_rename_async(types.RenameParams(**here, new_name="sealed"))

            # An unsaved change to the included file counts, and that file is not blamed for having no rule.
            editor.type(words.as_uri(), WORDS.replace("sealed", "shut"))
            assert "unknown predicate `sealed`" in (await editor.diagnostics(uri, 1))[0].message
            await editor.diagnostics(words.as_uri(), 0)
            editor.text_document_did_close(
                types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(words.as_uri()))
            )
            await editor.diagnostics(uri, 0)

            new = "untitled:Untitled-1"
            editor.type(new, "part pin\n\n" + learned('rule cap_count "One":', "    count(cap) = 1"))
            (error,) = await editor.diagnostics(new, 1)
            asked = types.CodeActionParams(
                types.TextDocumentIdentifier(new), error.range, types.CodeActionContext([error])
            )
            (fix,) = await editor.text_document_code_action_async(asked)
            assert fix.title == "Remove the learned rules about `cap`"
            assert applied(editor.texts[new], fix.edit.changes[new]) == "part pin\n\n"

    asyncio.run(session())
