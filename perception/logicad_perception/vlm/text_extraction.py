"""The paper's text extraction: a photo and its regions of interest, to sampled descriptions."""

import re
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from PIL import Image

from logicad_perception.image import bit_depth, load_photo
from logicad_perception.observation import Context
from logicad_perception.vlm.background import start
from logicad_perception.vlm.endpoint import Endpoint
from logicad_perception.vlm.grounding_dino import GroundingDino
from logicad_perception.vlm.images import PromptImage
from logicad_perception.vlm.prompts import Prompts, keywords
from logicad_perception.vlm.regions import RegionOfInterest, Zones, crop
from logicad_perception.vlm.reply import Reply
from logicad_perception.vlm.settings import DETECTOR, Settings
from logicad_perception.vlm.tokens import Tokens
from logicad_rules import LogicadError
from logicad_rules.sources import RuleFile, awaited

_KEYWORD = re.compile(r"^[-*•\d.) ]*([^\W\d][\w -]{1,40})\.?$", re.M)
_MOST_KEYWORDS = 5
_NO_KEYWORDS = "the model proposed no keywords"


class Extracted(NamedTuple):
    descriptions: list[Reply]
    regions: list[RegionOfInterest]
    notes: list[str]


class TextExtractor:
    def __init__(
        self,
        file: RuleFile,
        prompts: Prompts,
        endpoint: Endpoint,
        settings: Settings,
        references: Path | None,
    ) -> None:
        self._focuses = file.focuses
        self._prompts = prompts
        self._endpoint = endpoint
        self._settings = settings
        self._zones = Zones(file, references) if settings.regions else None
        self._detector = GroundingDino(settings.detector, endpoint.cache)
        self._proposes = settings.regions and settings.propose_focus and not file.focuses
        self._proposed: list[str] | None = None
        self._lock = Lock()

        unmarked = (each.path(references) for each in file.references if not (each.marks or each.marks_file))
        path = settings.good_photo or next(unmarked, None)
        wanted = self._proposes or settings.format_embedding
        self.good_photo = load_photo(path, bit_depth(file, references)) if path and wanted else None
        if self._proposes and self.good_photo is None:
            raise LogicadError(
                "`propose_focus=` needs a good photo: give `good_photo=`, or a `reference` with no marks"
            )

    def extract(self, photo: Image.Image, context: Context, samples: int, tokens: Tokens) -> Extracted:
        notes: list[str] = []
        regions = [*self._zones.on(photo, context), *self._found(photo, tokens, notes)] if self._zones else []
        crops = {region: picture for region in regions if (picture := crop(photo, region.box))}
        prompt = self._prompts.describe([each.label for each in crops], guided=self._settings.guidance)
        pictures = [PromptImage(photo, self._settings.max_side), *crops.values()]
        asked = [start(self._endpoint.chat, prompt, tokens, pictures, sample=n) for n in range(samples)]
        return Extracted([awaited(each) for each in asked], list(crops), notes)

    def _found(self, photo: Image.Image, tokens: Tokens, notes: list[str]) -> list[RegionOfInterest]:
        phrases: Sequence[str] = self._focuses
        if self._proposes:
            phrases = self._keywords(tokens)
            quoted = ", ".join(f'"{phrase}"' for phrase in phrases)
            notes.append(f"to keep the model's keywords, add: focus {quoted}" if phrases else _NO_KEYWORDS)
        try:
            boxes = self._detector.boxes(photo, phrases) if phrases else []
        except LogicadError as error:
            # The whole photo still shows everything, so only the user's own detector is worth stopping for.
            if self._settings.detector != DETECTOR:
                raise
            notes.append(f"`focus` gave no crops: {error}")
            return []
        # The phrase that found a box is left out, or the model would see the thing because it was told to.
        return [RegionOfInterest("a detail", box) for box in boxes]

    def _keywords(self, tokens: Tokens) -> list[str]:
        with self._lock:
            if self._proposed is None and self.good_photo:
                picture = PromptImage(self.good_photo, self._settings.max_side)
                reply = self._endpoint.chat(keywords(), tokens, [picture])
                found = (keyword.strip().lower() for keyword in _KEYWORD.findall(reply.text))
                self._proposed = list(dict.fromkeys(found))[:_MOST_KEYWORDS]
            return self._proposed or []
