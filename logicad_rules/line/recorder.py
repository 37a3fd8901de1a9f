"""Judging a product so that it can be archived, and archiving it."""

from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from logicad_rules import Verdict
from logicad_rules.line.archive.setups import Setups
from logicad_rules.line.archive.store import Archive, Record
from logicad_rules.line.products import NotReady, Product, State, held_back
from logicad_rules.line.sources.shot import Shot

RULES_CHANGED = "the rules changed while it was being judged"


class Recorder:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.setups = Setups(archive)
        self._writers = ThreadPoolExecutor(4, "archive")

    def close(self) -> None:
        self._writers.shutdown()

    def judge(self, product: Product, shot: Shot, *, repair: bool = False) -> tuple[Record, State]:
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
        if not setup and inspection.verdict is Verdict.NORMAL:
            inspection = held_back(inspection, RULES_CHANGED)
        external = None if item.photo is None else item.facts or ""
        stored = storing.result() if storing else None
        return Record(product.name, inspection, None, setup, stored, external, shot.file), state

    def add(self, record: Record) -> None:
        with self.archive.adding(record):
            pass
