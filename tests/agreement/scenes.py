"""Scenes: a good product, often with a flaw or two, described as loosely as a language model might."""

from dataclasses import replace
from fractions import Fraction
from math import prod

from tests.agreement.oracle import Oracle
from tests.agreement.readings import Unreadable, pieces
from tests.agreement.syntax import IRREL, NOTHING, NUMBER, REAL, Claim, Connective, Entry, Not, Sort
from tests.agreement.text import SPELLINGS
from tests.agreement.worlds import MARKS, TOP

GARBLED = ["I cannot see the box.", "... the answer was cut off", "left(washer,", "sparkles(box, 1)"]
UNKNOWN_WORDS = ["wasp", "zürich"]
MOST_READINGS = 48


def statement(entry, value):
    """The plain fact that an entry has a value."""
    if isinstance(value, bool):
        return Claim(*entry) if value else Not(Claim(*entry))
    return Claim(*entry, value)


class Scenes:
    def __init__(self, dice, file):
        self.dice = dice
        self.file = file
        self.oracle = Oracle(file)

    def scene(self):
        dice, oracle = self.dice, self.oracle
        if dice.one_in(30):
            return dice.pick([(NOTHING,), (), (NOTHING, GARBLED[0])])
        world = oracle.worlds.pick(oracle.good or oracle.worlds.all, self._plain)
        flaws = dice.some(world, dice.pick([0, 1, 2, 2, 3]))
        lines, told = [], ()
        if len(world) > 1 and dice.one_in(4):
            either, told = self._either_flaw(world)
            lines, flaws = [either], ()
        world |= {entry: self._other(entry) for entry in flaws}
        shown = oracle.worlds.only(world)
        loose = dice.pick([0, 0, 1, 2, 4])
        loosely = dice.some(world, loose)
        for entry, value in world.items():
            if not shown & oracle.meaning.defined(entry) and not dice.one_in(8):
                continue
            if entry in loosely:
                lines += self._loosely(entry, value, list(world))
            elif entry not in told and value != self._predicate(entry).default:
                lines.append(self._fact(entry, value))
        closed = [entry for entry in world if self._predicate(entry).closed is not None]
        if dice.one_in(4 if closed else 12):
            lines += self._stray(dice.pick(closed or world))
        if len(lines) > 1 and dice.one_in(5):
            lines.append(Connective("and", lines.pop(), lines.pop(0)))
        if dice.one_in(16):
            lines.append(dice.pick(GARBLED))
        while self._readings(lines) > MOST_READINGS:
            lines.pop()
        return tuple(lines or [NOTHING])

    def _readings(self, lines):
        count = 1
        for line in lines:
            try:
                count *= prod(map(len, pieces(self.file, line)))
            except Unreadable:
                continue
        return count

    def _predicate(self, entry):
        return self.file.predicates[entry.predicate]

    def _plain(self, values):
        """One of the values, if it can be one that the worlds are exact for."""
        plain = [v for v in values if not isinstance(v, Fraction) or v in MARKS or v in range(TOP + 1)]
        return self.dice.pick(plain or values)

    def _stated(self, entry):
        values = self.oracle.worlds.values[self._predicate(entry).entries[0]]
        return [value for value in values if self._exact(entry, value) == value]

    def _other(self, entry):
        return self.dice.pick(self._stated(entry))

    def _exact(self, entry, value):
        """The nearest value that a fact may name."""
        if self._predicate(entry).value == REAL:
            return min(MARKS, key=lambda mark: abs(mark - value))
        return min(value, Fraction(TOP)) if self._predicate(entry).value == NUMBER else value

    def _either_flaw(self, world):
        """Two readings with a flaw each, of different rules if possible, and the two entries."""
        oracle = self.oracle

        def broken(entry, value):
            flawed = oracle.worlds.only(world | {entry: value})
            return {name for name, allowed in oracle.rules.items() if not allowed & flawed}

        flaws = [(e, v, broken(e, v)) for e in self.dice.some(world, 4) for v in self._stated(e)]
        pairs = [(a, b) for a in flaws for b in flaws if a[0] < b[0]]
        apart = [(a, b) for a, b in pairs if a[2] and b[2] and not a[2] & b[2]]
        (one, bad_one, _), (two, bad_two, _) = self.dice.pick(apart or pairs)

        def reading(flawed, value, sound):
            fact = self._fact(flawed, value)
            if world[sound] == self._predicate(sound).default:
                return fact
            return Connective("and", fact, self._fact(sound, world[sound]))

        return Connective("or", reading(one, bad_one, two), reading(two, bad_two, one)), (one, two)

    def _word(self, constant, ambiguous):
        synonyms = self.file.synonyms.items()
        words = [word for word, names in synonyms if constant in names and (ambiguous or len(names) == 1)]
        return self.dice.pick([constant, *words])

    def _claim(self, entry, value, ambiguous=False):
        words = tuple(self._word(constant, ambiguous) for constant in entry.arguments)
        if isinstance(self._predicate(entry).value, Sort):
            value = self._word(value, ambiguous)
        return Claim(entry.predicate, words, value, self.dice.pick(SPELLINGS))

    def _fact(self, entry, value, ambiguous=False):
        if isinstance(value, bool):
            claim = self._claim(entry, None, ambiguous)
            return claim if value else Not(claim)
        return self._claim(entry, self._exact(entry, value), ambiguous)

    def _any(self, entries, depth):
        dice, entry = self.dice, self.dice.pick(entries)
        match dice.pick(["or", "or", "and", "not"]) if depth else None:
            case None:
                return self._fact(entry, self._other(entry), ambiguous=True)
            case "not":
                return Not(self._any(entries, depth - 1))
            case operator:
                return Connective(
                    operator, self._any(entries, depth - 1), self._any(entries, dice.pick([0, 0, depth - 1]))
                )

    def _loosely(self, entry, value, entries):
        dice, sort = self.dice, self._predicate(entry).value
        value, near = self._exact(entry, value), [entry, dice.pick(entries)]
        ways = ["or", "not", "ambiguous", "omit", "any", "twice"]
        ways += ["range", "range"] * (sort in (NUMBER, REAL)) + ["irrel", "recount", "recount", "recount"] * (
            sort == NUMBER
        )
        match dice.pick(ways):
            case "or":
                return [Connective("or", self._fact(entry, value), self._any(near, 0))]
            case "not":
                return [Not(self._any([entry], 0))]
            case "ambiguous":
                return [self._fact(entry, value, ambiguous=True)]
            case "any":
                return [self._any(near, 2)]
            case "twice":
                return [self._fact(entry, value), self._any(near, dice.pick([1, 1, 0]))]
            case "range":
                claim = self._claim(entry, tuple(sorted([value, self._other(entry)])))
                return dice.pick([[claim], [claim], [Not(claim)], [claim, Not(self._any([entry], 0))]])
            case "irrel":
                claim = self._claim(entry, IRREL, ambiguous=True)
                return [claim if value else Not(claim)]
            case "recount":
                first = self._claim(entry, value, ambiguous=True)
                again = self._claim(entry, dice.pick([Fraction(1), value, IRREL, (Fraction(0), Fraction(1))]))
                if again.words == first.words:
                    again = replace(again, words=self._claim(entry, None, ambiguous=True).words)
                other = self._any(near, 0)
                inside = Connective("or", Connective("and", first, again), other)
                return dice.pick([[first, again], [first, Connective("or", again, other)], [inside]])
        return []

    def _stray(self, entry):
        """A fact with an unknown word, a wrong arity or a value outside its sort."""
        dice, predicate = self.dice, self._predicate(entry)
        if entry.arguments and not dice.one_in(5):
            words = list(entry.arguments)
            words[dice.pick(range(len(words)))] = dice.pick(UNKNOWN_WORDS)
            fact = self._fact(Entry(entry.predicate, tuple(words)), self._other(entry))
        elif predicate.value is None or dice.one_in(2):
            fact = Claim(entry.predicate, (*entry.arguments, "wasp", "wasp"))
        else:
            outside = [Fraction(-1), Fraction(1, 2)] if predicate.value == NUMBER else [IRREL]
            fact = Claim(*entry, dice.pick([UNKNOWN_WORDS[0], *outside]))
        return [Connective(dice.pick(["or", "and"]), fact, self._any([entry], 0)) if dice.one_in(3) else fact]
