"""A picture of what was found: each reference with its marks, above a legend."""

from collections.abc import Mapping

from PIL import Image, ImageColor, ImageDraw, ImageOps

from logicad_perception.discovery.marking import Marking

_WIDTH, _HEIGHT, _LINE = 1200, 800, 26
_PAPER, _INK = (24, 27, 33), (238, 240, 244)


def draw_marking(marking: Marking, photos: Mapping[str, Image.Image]) -> Image.Image:
    references = marking.references
    room = _WIDTH // len(references), _HEIGHT
    panels = [ImageOps.contain(photos[name], room) for name in references]
    colours = {
        name: ImageColor.getrgb(f"hsl({(190 + 137 * index) % 360}, 100%, 68%)")
        for index, name in enumerate(marking.names)
    }
    legend = [
        f"{number}  {part.name}, count {part.count}"
        + f", of the kinds {', '.join(dict.fromkeys(part.kinds))}" * bool(part.kinds)
        for number, part in enumerate(marking.parts, 1)
    ] or ["no steady part: appearance alone judges"]
    width, height = panels[0].size
    picture = Image.new(
        "RGB", (max(width * len(panels), _WIDTH // 2), height + _LINE * (len(legend) + 1)), _PAPER
    )
    for index, (name, panel) in enumerate(zip(references, panels, strict=True)):
        pen, scale = ImageDraw.Draw(panel), panel.width / photos[name].width
        for mark in references[name]:
            box, colour = [side * scale for side in mark.box], colours[mark.part]
            pen.rectangle(box, outline=colour, width=2)
            # Boxes often share a corner, so the numbers take turns.
            number = marking.names.index(mark.part)
            x, y = number % 2, number // 2 % 2
            place = box[2 * x] + 10 - 20 * x, box[1 + 2 * y] + 12 - 24 * y
            pen.text(
                place, str(number + 1), colour, anchor="mm", font_size=16, stroke_width=2, stroke_fill=_PAPER
            )
        picture.paste(panel, (index * width, 0))
    for index, (line, colour) in enumerate(zip(legend, [*colours.values(), _INK], strict=False)):
        ImageDraw.Draw(picture).text((12, height + _LINE * (index + 0.5)), line, colour, font_size=18)
    return picture
