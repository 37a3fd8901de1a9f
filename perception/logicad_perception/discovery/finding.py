"""From good photos to marks: survey them, segment the typical ones, and keep what recurs."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from PIL.Image import Image

from logicad_perception.discovery.candidates import (
    Candidate,
    candidates_of,
    likely_boxes,
    whole_boxes,
    without_doubles,
)
from logicad_perception.discovery.choosing import of_one_product, typical
from logicad_perception.discovery.marking import Marking
from logicad_perception.discovery.naming import named
from logicad_perception.discovery.recurrence import recurring
from logicad_perception.discovery.survey import Shot, survey
from logicad_perception.parts.canvas import shape_fault
from logicad_perception.parts.pretrained import LOG
from logicad_rules import LogicadError
from logicad_rules.sources import needing


def discover(photos: Mapping[str, Image]) -> Marking:
    """The photos go by their names. The marks have not been tried yet."""
    first = next(iter(photos))
    for name, photo in photos.items():
        if shape_fault(photo.size, photos[first].size):
            sizes = (
                f"`{each}` is {photos[each].width} × {photos[each].height} pixels" for each in (first, name)
            )
            raise LogicadError(f"the photos differ in shape: {', and '.join(sizes)}; use those of one camera")
    LOG.info("looking for parts")
    shots = typical(of_one_product(survey(photos)))
    groups = recurring(_segmented(shots))

    def clarity(index: int) -> float:
        return sum(each.quality * group.area for group in groups for each in group.instances[index])

    order = sorted(range(len(shots)), key=clarity, reverse=True)
    groups = [each._replace(instances=tuple(each.instances[index] for index in order)) for each in groups]
    shots = [shots[index] for index in order]
    return Marking(tuple(shots), named(groups, shots))


def _segmented(shots: Sequence[Shot]) -> list[list[Candidate]]:
    """First at a grid of points, and then in boxes where the grid seems to have missed something."""
    # torch takes seconds to import, which a refusal of the photos need not wait for.
    with needing("finding parts", "vision"):
        from logicad_perception.discovery.proposals import Proposer, grid_near

    proposer = Proposer()
    embeddings = [proposer.embed(shot.pixels) for shot in shots]
    at_points = [
        without_doubles(candidates_of(shot, *proposer.masks(embedding, grid_near(shot.edges))))
        for shot, embedding in zip(shots, embeddings, strict=True)
    ]
    found = []
    for shot, embedding, own in zip(shots, embeddings, at_points, strict=True):
        boxes = np.concatenate([whole_boxes(shot, own), likely_boxes(shot, own, chain(*at_points))])
        more = candidates_of(shot, *proposer.masks(embedding, boxes)) if len(boxes) else []
        found.append(without_doubles([*own, *more]))
    return found
