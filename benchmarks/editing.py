"""The time from a change in an editor to its diagnostics, lint included, for each bundled rule set.

python -m benchmarks.editing
"""

import asyncio
import statistics
import time

from lsprotocol import types

from logicad_rules.engine.loading import bundled
from tests.lsp.client import editor_in

CHANGES = 7


async def main() -> None:
    print(f"{'ms':32}{'first':>8}{'median':>8}")
    async with editor_in(bundled()["breakfast_box"].parent) as editor:
        for name, path in bundled().items():
            uri, times = path.resolve().as_uri(), []
            for change in range(CHANGES):
                started = time.perf_counter()
                # Only lint finds that this predicate is not used, so the answer is the whole of the work.
                editor.type(uri, f"{path.read_text('utf-8')}\npredicate spare{change}")
                await editor.diagnostics(uri, 1)
                times.append(1000 * (time.perf_counter() - started))
            editor.text_document_did_close(
                types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri))
            )
            print(f"{name:32}{times[0]:8.0f}{statistics.median(times):8.0f}")


if __name__ == "__main__":
    asyncio.run(main())
