"""Where the patches are spent, and how large they are."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL.Image import Image

from logicad_perception.appearance.locating import Locator, fit_locator, thumbnails
from logicad_perception.appearance.outline import clipped, convex, shared, with_unmarked
from logicad_perception.arrays import Floats, patches
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.shapes import Shape
from logicad_perception.measures.thickness import thickest
from logicad_perception.measures.view import View
from logicad_perception.measures.zones import corners
from logicad_perception.parts.canvas import Canvas, Product, seen_share
from logicad_perception.parts.listed_photos import most_telling
from logicad_perception.parts.references import References
from logicad_perception.settings import PATCH, SETTINGS
from logicad_rules.sources import Box


def fit_canvas(
    references: References,
    photos: Sequence[Image],
    masks: Sequence[Sequence[Shape]],
    good: Sequence[Image],
    *,
    fine: bool,
) -> Canvas:
    """`masks` are those of the marks on each of the `photos`, scaled to `mask_side`.

    Without good photos, or if it is to be `fine`, a patch is no thicker than the thinnest part.
    """
    width, height = [*photos, *good][0].size
    to_reference = Affine.of(max(width, height) / SETTINGS.mask_side)
    thicknesses: dict[str, list[float]] = {}
    for photo, own in zip(references.photos, masks, strict=True):
        for mark, shape in zip(photo.marks, own, strict=True):
            thicknesses.setdefault(mark.part, []).append(thickest(shape.mask) * to_reference.scale)
    thinnest = min((float(np.median(each)) for each in thicknesses.values()), default=math.inf)
    if not good:
        sides = np.sqrt(width * height / np.array([SETTINGS.most_patches, SETTINGS.fewest_patches]))
        longest = max(width, height)
        return Canvas(width, height, round(longest / np.clip(thinnest, *sides)) * PATCH / longest)
    marks = [
        [to_reference(convex(np.argwhere(each.mask)[:, ::-1] + (each.left, each.top))) for each in own]
        for own in masks
    ]
    # Fewer photos cannot show that the product has one shape.
    can_locate = photos and len(good) >= SETTINGS.fewest_good
    product = (
        _fit_product(references, photos, [np.concatenate(own) for own in marks], good) if can_locate else None
    )
    return _scaled(
        Canvas(width, height, PATCH / SETTINGS.finest_patch, product),
        references.view,
        thinnest / (SETTINGS.thickest_patch if fine else 1),
    )


def _scaled(finest: Canvas, view: View, thinnest: float) -> Canvas:
    """With as many patches as the thinnest part calls for."""
    polygon = finest.product.outline if finest.product else np.array([(0, 0), (finest.width, finest.height)])
    # It starts too coarse, as a mask of the finest canvas would be huge.
    canvas = replace(finest, scale=min(finest.scale, 8 * PATCH / np.ptp(polygon, axis=0).max()))
    while (finer := replace(canvas, scale=canvas.scale * 1.025)).scale <= finest.scale:
        count, side = math.prod(finer.grid), PATCH / canvas.scale
        most = (
            (SETTINGS.most_patches if finest.product else SETTINGS.loose_patches)
            if side > SETTINGS.thickest_patch * thinnest
            else SETTINGS.detailed_patches
            if side > 1.25 * thinnest
            else SETTINGS.product_patches
        )
        # The grid's size spares most of the masks.
        if (
            count > most and patches(finer.inspected(view), PATCH).any((2, 3)).sum() > most
        ) or count > 4 * SETTINGS.most_patches:
            break
        canvas = finer
    return canvas


def _fit_product(
    references: References, photos: Sequence[Image], marks: Sequence[Floats], good: Sequence[Image]
) -> Product | None:
    """`marks` has the corners of the marked parts on each of the `photos`."""
    first, size = references.photos[0], photos[0].size
    others = [
        photo
        for photo, file in zip(good, most_telling(references.good), strict=True)
        if not first.sha256.startswith(file.pin)
    ]
    locator = fit_locator(convex(marks[0], SETTINGS.template_margin), photos[0], others)
    if not locator:
        return None
    motions = [locator.motion(locator.locate(photo).pose) for photo in photos]
    moved = [each.inverse(own) for each, own in zip(motions, marks, strict=True)]
    outline = marked = convex(np.concatenate([marks[0], *moved]))
    usual = _usual(locator, good)
    if len(usual) >= SETTINGS.fewest_good:
        step = [locator.fine.to_product.scale]
        views = [(thumbnails(photo, size, step)[0], motion) for photo, motion in usual]
        outline = with_unmarked(marked, views, locator.fine.faint)
    # What is not marked holds the frame in place when a marked part, such as a fill level, is off.
    if shared(outline, marked) < SETTINGS.fairly_marked:
        locator = fit_locator(convex(outline, SETTINGS.template_margin), photos[0], others) or locator
        usual = _usual(locator, good)

    def least_seen(polygon: Floats) -> float:
        return min((seen_share(polygon, motion, size) for _, motion in usual), default=1)

    # Of a zone that slips off the photo, as a grid over all of it does, what good photos show is inspected.
    zones, in_view = (
        [*map(corners, references.zones)],
        [each.inverse(corners(Box(0, 0, *size))) for _, each in usual],
    )
    steady = [each for each in zones if least_seen(each) > 0.999 or not shared(each, marked)]
    core = convex(np.concatenate([marked, *steady]).clip(0, size))
    further = [*(clipped(each, in_view) for each in zones), *map(corners, references.view.inspect)]
    whole = convex(np.concatenate([outline, core, *further]).clip(0, size))
    return Product(locator, whole, core, (marked, outline), (least_seen(marked), least_seen(outline)))


def _usual(locator: Locator, good: Sequence[Image]) -> list[tuple[Image, Affine]]:
    """The photos that are no strays, each with the product's motion since the first reference."""
    matches = [(photo, locator.locate(photo)) for photo in good]
    return [(photo, locator.motion(match.pose)) for photo, match in matches if locator.is_usual(match)]
