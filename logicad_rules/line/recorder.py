"""Judging a product so that it can be archived, and archiving it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from PIL import Image

from logicad_rules import Inspection, Verdict
from logicad_rules.line.archive.setups import Setups
from logicad_rules.line.archive.store import Archive, Entry
from logicad_rules.line.products import NotReady, Product, State
from logicad_rules.line.sources.shot import Shot

RULES_CHANGED = "the rules changed while it was being judged"

Listener = Callable[[str, Inspection, float], object]


def held_back(inspection: Inspection, warning: str) -> Inspection:
    """With `unknown` in place of `normal`."""
    if inspection.verdict is not Verdict.NORMAL:
        return inspection
    return replace(inspection, details={**inspection.details, "warning": warning}).in_doubt(warning)


class Recorder:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.setups = Setups(archive)
        self._writers = ThreadPoolExecutor(4, "archive")

    def close(self) -> None:
        self._writers.shutdown()

    def judge(self, product: Product, shot: Shot, *, repair: bool = False) -> tuple[Entry, State]:
        """The photo is written to the disk meanwhile, so that it adds no time."""
        if problem := self.archive.problem:
            raise NotReady(problem)
        item = shot.item
        photo = shot.content or item.photo
        storing = (
            self._writers.submit(self.archive.store_photo, photo)
            if isinstance(photo, bytes | Image.Image)
            else None
        )
        inspection, state = product.inspect(item, repair=repair)
        setup = self.setups.keep(state)
        if not setup:
            inspection = held_back(inspection, RULES_CHANGED)
        external = None if item.photo is None else item.facts or ""
        stored = storing.result() if storing else None
        return Entry(product.name, inspection, None, setup, stored, external, shot.file), state

    def add(self, entry: Entry) -> None:
        with self.archive.adding(entry):
            pass
