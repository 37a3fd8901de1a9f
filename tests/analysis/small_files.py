"""Random rule files so small that their scenes can be listed, for naive twins of the proofs."""

from itertools import combinations

import logicad_rules

WORDS = ("a", "b", "c", "alias", "stray")
FACTS = [
    *(f"n({word}, {count})" for word in WORDS for count in range(4)),
    *(f"{sign}p({word})" for word in WORDS for sign in ("", "not ")),
    *(f"tint({word})" for word in ("red", "green", "blue", "ruby")),
]

_ATOMS = (
    *(f"n({item}) {sign} {count}" for item in "ab" for sign in ("=", "<=", ">=") for count in (0, 1, 2)),
    *("n(a) + n(b) <= 2", "n(a) = n(b)", "p(a)", "p(b)", "tint = red", "tint != green"),
)
_CHOICES = {
    "item": ["sort item: a, b", "sort item: b, a", "sort item: a, b, c", "sort item: c, b, a"],
    "alias": ["", "", "synonym a: alias", "synonym b: alias", "synonym a: alias synonym b: alias"],
    "colour": ["sort colour: red, green", "sort colour: green, red", "sort colour: blue, red, green"],
    "ruby": ["", "", "synonym red: ruby", "synonym green: ruby"],
    "n": [
        f"predicate n(item, number) functional {options}"
        for options in ("", "default 0", "default 1", "default 0 closed {a, b}", "default 0 closed {a}")
    ],
    "p": [f"predicate p(item) {options}" for options in ("", "default false", "default false closed {a}")],
    "tint": [
        f"predicate tint(colour) functional {default}" for default in ("", "default red", "default green")
    ],
}


def formula(random):
    first, second = random.sample(_ATOMS, 2)
    return random.choice(
        [first, f"not {first}", *(f"{first} {word} {second}" for word in ("or", "->", "and"))]
    )


def _line(random, key):
    return random.choice(_CHOICES[key]) if key in _CHOICES else f"rule {key}: {formula(random)}"


def versions(random):
    """Rule files that load, each of which differs from the one before it in a line or two."""
    lines = {key: _line(random, key) for key in (*_CHOICES, "first", "second")}
    while True:
        lines |= {key: _line(random, key) for key in random.sample(list(lines), random.choice([1, 1, 2]))}
        try:
            yield logicad_rules.loads("\n".join(lines.values()))
        except logicad_rules.LoadError:
            continue


def scenes(most):
    """All those with up to so many facts, each about another word."""
    yield ("nothing",)
    for size in range(1, most + 1):
        for facts in combinations(FACTS, size):
            if len({fact.removeprefix("not ").split(",")[0] for fact in facts}) == size:
                yield facts
