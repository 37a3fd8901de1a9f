"""Teaching once for each content."""

import hashlib
import json
from contextlib import nullcontext, suppress
from pathlib import Path

from logicad_perception.parts.backbone import has_gpu
from logicad_perception.parts.lesson import Lesson, load_lesson, save_lesson
from logicad_perception.parts.models import BACKBONE, SEGMENTER
from logicad_perception.parts.references import References
from logicad_rules import MissingExtra
from logicad_rules.cache import cache_folder

# Raise this with any change that makes an older lesson wrong.
_FORMAT = 9


def lesson_key(references: References, *, int8: bool) -> str:
    content = [_FORMAT, SEGMENTER.revision, BACKBONE.revision, int8, references.content()]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def lesson_path(key: str) -> Path:
    return cache_folder() / "parts" / f"{key}.npz"


def lesson_for(references: References, *, fp32: bool = False, must_save: bool = False) -> Lesson:
    # A GPU runs floats faster than it runs this graph's integers.
    int8 = not fp32 and not has_gpu()
    key = lesson_key(references, int8=int8)
    lesson = load_lesson(lesson_path(key), key)
    if not lesson:
        try:
            from logicad_perception.parts.teaching import make_lesson
        except ModuleNotFoundError as error:
            raise MissingExtra("teaching parts", "vision") from error

        lesson = make_lesson(references, key, int8=int8)
        # Without a cache that can be written, the next run teaches again and gets the same lesson.
        with nullcontext() if must_save else suppress(OSError):
            save_lesson(lesson, lesson_path(key))
    return lesson
