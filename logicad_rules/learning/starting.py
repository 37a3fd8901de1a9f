"""A rule file's parts and references from good photos alone: discover marks, and keep those that hold."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from logicad_rules import LogicadError, Rules, loads
from logicad_rules.errors import needing
from logicad_rules.language.diagnostics import Source, listing
from logicad_rules.learning.findings import counted
from logicad_rules.learning.output import require_writable
from logicad_rules.learning.paths import quoted_path, with_photos
from logicad_rules.learning.samples import FEWEST
from logicad_rules.saving import save
from logicad_rules.threads import in_order

with needing("finding parts", "vision"):
    from PIL.Image import Image

    from logicad_perception.discovery.finding import discover
    from logicad_perception.discovery.marking import Marking
    from logicad_perception.discovery.picture import draw_marking
    from logicad_perception.discovery.steadiness import steadier
    from logicad_perception.discovery.thresholds import THRESHOLDS
    from logicad_perception.image import depth_of, load_photo
    from logicad_perception.parts import teach
    from logicad_rules.learning.catalogue import all_measures
    from logicad_rules.learning.photos import choose_photos

# From a picture of the parts and their plain names to better names.
Namer = Callable[[Image, Sequence[str]], Mapping[str, str]]

_PICTURE_ENDING = ".marks.png"


@dataclass(frozen=True)
class Start:
    """A rule file with marks and lists of photos but no rule, a picture of the marks, and notes for the user.

    `complete` is false if some photo could not be read.
    """

    text: str
    picture: Image
    notes: tuple[str, ...]
    complete: bool = True

    def save_picture(self, rule_file: Path) -> Path:
        """Beside the rule file, and named after it."""
        self.picture.save(content := io.BytesIO(), "PNG")
        save(path := rule_file.with_suffix(_PICTURE_ENDING), content.getvalue())
        return path


def start(
    photos: Sequence[Path],
    path: Path,
    *,
    bad: Sequence[Path] = (),
    references: Path | None = None,
    namer: Namer | None = None,
) -> Start:
    """Finds the product and its parts in good `photos`, or folders of them, for a rule file at `path`.

    `bad` ones are listed apart. Nothing is written. The marks have been taught, so `learn` finds them cached.
    """
    require_writable(path, blank := loads("product new", path))
    chosen = choose_photos(blank.file, photos, bad, (), references)
    good = {each.path: each.sha256 for each in chosen.good if not each.name.endswith(_PICTURE_ENDING)}
    if len(good) < FEWEST:
        raise LogicadError(
            f"{counted(len(good), 'good photo')} cannot show what recurs: give {FEWEST} different ones at "
            "least, and better 20; or mark the parts of one in a rule file"
        )
    flawed = {each.path: each.sha256 for each in chosen.bad}
    bits, folder = depth_of(good), references or path.parent
    # Hashes draw them at random, where every second photo might miss a kind.
    sample = sorted(sorted(good, key=good.__getitem__)[: THRESHOLDS.most_photos])
    images = {str(each): load_photo(each, bits) for each in sample}

    def text_of(marking: Marking) -> str:
        lines = _lines(marking, folder, images[marking.shots[0].name].size)
        return with_photos(Source(path, "\n".join(lines)), good, {}, folder, flawed)

    marking, notes = discover(images), list(chosen.notes)
    if namer and marking.parts:
        plain = marking.names
        for old, new in namer(draw_marking(marking, images), plain).items():
            renamed = marking.renamed({old: new})
            marking = renamed if _loads(text_of(renamed)) else marking
        if kept := [name for name in plain if name in marking.names]:
            notes.append(
                f"the model gave no usable name for these, which keep their plain names: {listing(kept)}"
            )
    tried = marking.names
    for left in reversed(range(THRESHOLDS.most_trials)):
        better = _tried(marking, loads(text_of(marking), path), list(images.values()), references)
        if better == marking:
            break
        # The last trial is the main part's alone.
        last = (better.main_part,) if left and better.parts else ()
        marking = better if left > 1 else replace(better, parts=last)
    if dropped := [name for name in tried if name not in marking.names]:
        notes.append(f"the good photos do not show these steadily, so they are no parts: {listing(dropped)}")
    notes.append(_summary(marking))
    return Start(text_of(marking), draw_marking(marking, images), tuple(notes), chosen.complete)


def _tried(marking: Marking, rules: Rules, photos: Sequence[Image], references: Path | None) -> Marking:
    """The marking without what cannot be taught, or is not measured steadily on the photos."""
    if not marking.parts:
        return marking
    try:
        parts = teach(rules, references)
    except LogicadError as error:
        if blamed := [name for name in marking.names if re.search(f"`{name}[` ]", str(error))]:
            return marking.without(blamed)
        raise
    entries = [each for each in all_measures(rules.file) if each.predicate in ("count", "area", "kind")]
    return steadier(marking, list(in_order(lambda photo: parts.measure(photo, entries), photos, 2)))


def _lines(marking: Marking, folder: Path, size: tuple[int, int]) -> Iterator[str]:
    if not marking.parts:
        yield "# No part recurs steadily in the good photos, so appearance alone judges."
        return
    yield "# These parts were found in the good photos. Rename them, mend their boxes or add others,"
    yield "# and learn again."
    for part in marking.parts:
        if part.kinds:
            yield f"sort {part.name}_kind: {', '.join(dict.fromkeys(part.kinds))}"
    yield ""
    for part in marking.parts:
        yield f"part {part.name}" + f": {part.name}_kind" * bool(part.kinds)
    for photo, marks in marking.references.items():
        yield f"\nreference {quoted_path(Path(photo), folder)}:"
        for name, kind, box in marks:
            yield f"    {name}{f' {kind}' if kind else ''} at {', '.join(map(str, box))}"
    if not marking.covers_product:
        yield "\n# The parts are not all that there is to see."
        yield "inspect at 0, 0, {}, {}".format(*size)


def _summary(marking: Marking) -> str:
    if not marking.parts:
        return "found no steady part, so appearance alone judges"
    found = [
        f"{part.count} of `{part.name}`" + f" in {len(set(part.kinds))} kinds" * bool(part.kinds)
        for part in marking.parts
    ]
    return f"found {', '.join(found)}"


def _loads(text: str) -> bool:
    try:
        loads(text)
    except LogicadError:
        return False
    return True
