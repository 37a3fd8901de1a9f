"""Rule files that several tests start from."""

# The solver's time where it must not run out, on however slow a machine.
SECONDS = 300

BOX = """
sort item: tangerine, nectarine, apple, cereal
synonym tangerine: mandarin, "small orange"
predicate left(item, number) functional default 0 closed {tangerine, nectarine, apple} "on the left"
rule two_tangerines: left(tangerine, 2)
rule one_large_fruit: (left(apple, 1) and left(nectarine, 0)) or (left(apple, 0) and left(nectarine, 1))
"""

BOTTLE = """
sort flavour: orange, cherry
part juice: flavour
part cap
part small_cap = cap where width in 10 .. 20
zone neck at 0, 0, 100, 50
zone spare at 0, 50, 100, 90
reference "orange.png":
    juice orange at 1, 20, 90, 200
    cap at 30, 1, 60, 20
reference "cherry.png":
    juice cherry at 1, 20, 90, 200
rule level: top_edge(juice) in 350 .. 430
rule capped: count(cap) = 1 and count_in(cap, neck) = 1 and count(small_cap) = 0
rule no_cherry: kind(juice) != cherry
"""

TRAY = """
part pin
zone cell grid 3 by 5 at 0, 0, 500, 300
rule one_each: forall c in cell: count_in(pin, c) = 1
"""

FILLED = """
part pin
zone cell grid 12 by 12 at 0, 0, 600, 600
rule most: at_least 140 c in cell: count_in(pin, c) = 1
"""

# With `FERMAT`, which is true but beyond the solver.
CUBES = """
sort side: x, y, z
predicate n(side, number) functional default 0
rule some: forall s in side: n(s) >= 1
"""
FERMAT = "n(x) * n(x) * n(x) + n(y) * n(y) * n(y) != n(z) * n(z) * n(z)"
