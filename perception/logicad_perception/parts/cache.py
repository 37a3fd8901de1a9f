"""Teaching once for each content, and remembering which photo each set of marks belongs to."""

from contextlib import nullcontext, suppress
from dataclasses import asdict
from pathlib import Path

from logicad_perception.measures.observed import MarkedPhoto
from logicad_perception.parts.part_model import PartModel, load_model, save_model
from logicad_perception.parts.predict.backbone import has_gpu
from logicad_perception.parts.pretrained import BACKBONE, SEGMENTER
from logicad_perception.parts.references import References, boxes_of, changed_photo
from logicad_perception.settings import SETTINGS
from logicad_rules.sources import VERSION, cache_folder, digest, needing, save


def model_key(references: References, *, int8: bool) -> str:
    return digest(
        [VERSION, asdict(SETTINGS), SEGMENTER.revision, BACKBONE.revision, int8, references.content()]
    )


def model_path(key: str) -> Path:
    return cache_folder() / "parts" / f"{key}.npz"


def model_for(references: References, *, fp32: bool = False, must_save: bool = False) -> PartModel:
    for photo in references.photos:
        if not photo.reference.sha256 and _first_taught_on(photo) not in (None, photo.sha256):
            raise changed_photo(photo.reference, photo.sha256)
    # A GPU runs floats faster than it runs this graph's integers.
    int8 = not fp32 and not has_gpu()
    key = model_key(references, int8=int8)
    model = cached = load_model(model_path(key), key)
    if not model:
        with needing("teaching parts", "vision"):
            from logicad_perception.parts.train.training import train

        model = train(references, key, int8=int8)
    # Without a cache that can be written, the next run teaches again and gets the same model.
    with nullcontext() if must_save else suppress(OSError):
        model_path(key).parent.mkdir(parents=True, exist_ok=True)
        if not cached:
            save_model(model, model_path(key))
        for photo in references.photos:
            if not _first_taught_on(photo):
                save(_record(photo), photo.sha256.encode())
    return model


def _first_taught_on(photo: MarkedPhoto) -> str | None:
    try:
        return _record(photo).read_text("ascii", "replace") or None
    except OSError:
        return None


def _record(photo: MarkedPhoto) -> Path:
    """It goes by the photo's name and its marks, so that it holds for a copy of their folder too."""
    return model_path(digest([photo.name, boxes_of(photo)])).with_suffix(".sha256")
