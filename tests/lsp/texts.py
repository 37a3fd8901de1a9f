"""Rule files in memory. A `|` is the cursor."""

from pathlib import Path

from logicad_rules import LogicadError
from logicad_rules.analysis.editing.index import Index
from logicad_rules.analysis.editing.learned import TAG, checksum

MAIN = Path("main.logic")

BOARD = """product board
sort colour: red, dark_green
part block
part pin
part led: colour
part long_pin = pin in tray_1_2 where length in 40 .. 50
zone tray grid 1 by 2 at 0, 0, 90, 90 follows block
reference "block.png":
    block at 0, 0, 9, 9  # the block
    led red at 1, 1, 2, 2
predicate lot(text) functional external "the lot"
rule one_block "There is a block": count(Blocks) = 1 and area(pin_2) > 3
rule filled: forall c in tray: exists p in pin: count_in(pin, c) = 1 and gap(p, block) > 0
rule lit: kind(led) = red or kind(led) = dark_green
example dull violates lit, closed(parts):
    count(block, 1); kind(led, "dark green")  # count(block, 1)
    Count_in(pin, tray 1 2, 1); lot("block") or not area(Pin 2) in 1 .. 2
"""


def reader(files):
    def read(path):
        if path.name not in files:
            raise LogicadError(f"cannot read `{path}`")
        return files[path.name].replace("|", "").encode()

    return read


def at_cursor(main, **others):
    """The index of `main`, and the file and offset of the cursor."""
    files = {MAIN.name: main} | {f"{name}.logic": text for name, text in others.items()}
    name = next(name for name, text in files.items() if "|" in text)
    return Index(MAIN, reader(files)), Path(name), files[name].index("|")


def before(word, text=BOARD):
    return text.replace(word, f"|{word}", 1)


def learned(first, *lines):
    rest = "".join(f"\n{line}" for line in lines)
    return f"{first}{TAG}{checksum(first + rest)}{rest}\n\n"
