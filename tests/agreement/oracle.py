"""Verdicts and explanations by brute force: every reading, every world, every subset of the facts.

Neither this module nor any that it imports uses the engine.
"""

import operator
from collections import defaultdict
from functools import cached_property, lru_cache, reduce

from tests.agreement.formulas import Meaning
from tests.agreement.readings import Unreadable, literals, mentioned, pieces, together
from tests.agreement.syntax import NOTHING, NUMBER
from tests.agreement.worlds import Worlds, union, values_of


class Oracle:
    """`also` are further facts to be read later, whose values the worlds must include."""

    def __init__(self, file, lines=(), also=()):
        self.file = file
        self.pieces, self.complete = _read(file, lines)
        unheard_of = [e for e in sorted(mentioned(self.pieces)) if e not in file.entries]
        points = [(each.entry, each.low) for each in literals(_read(file, also)[0]) if each.low == each.high]
        self.worlds, self.meaning, self.rules = _theory(file, tuple(unheard_of), tuple(points))
        self.good = self.allowed(self.rules)
        self.facts = self._worlds_of(self.pieces, self.worlds.values if self.complete else ())

    def allowed(self, names):
        return self._meet(self.rules[name] for name in names)

    @property
    def verdict(self):
        if self.facts and not self.facts & self.good:
            return "anomalous"
        return (
            "normal" if self.facts and self.complete and self.facts & self.good == self.facts else "unknown"
        )

    @property
    def violated(self):
        """The rules that refute the facts on their own."""
        return {name for name, worlds in self.rules.items() if self.facts and not worlds & self.facts}

    def scene(self, lines):
        """The worlds of another scene over the same entries."""
        pieces, complete = _read(self.file, lines)
        return self._worlds_of(pieces, self.worlds.values if complete else ())

    def excerpt(self, facts):
        """The worlds of some of the scene's facts: only their own readings are completed by defaults."""
        return self._excerpt(_read(self.file, facts)[0])

    def explanations(self, names):
        """The worlds of each subset of F that these rules refute, and that has no member to spare."""
        allowed, members, found = self.allowed(names), self.members, set()

        def extend(chosen, worlds, start):
            if not worlds & allowed:
                rests = (chosen[:index] + chosen[index + 1 :] for index in range(len(chosen)))
                if all(self._meet(rest) & allowed for rest in rests):
                    found.add(worlds)
            elif not self._meet(members[start:]) & worlds & allowed:
                for index in range(start, len(members)):
                    extend([*chosen, members[index]], worlds & members[index], index + 1)

        extend([], self.worlds.all, 0)
        return found

    @cached_property
    def recounted(self):
        """The entries that are counted under different words."""
        words = defaultdict(set)
        for literal in filter(self._is_count, literals(self.pieces)):
            words[literal.entry].add(literal.words)
        return {entry for entry in words if len(words[entry]) > 1}

    @cached_property
    def members(self):
        """The members of F, each as the worlds that it allows."""
        groups, members = [], []
        for piece in self.pieces:
            literal = piece[0][0]
            if len(piece) == 1 and not (self._is_count(literal) and literal.entry in self.recounted):
                members.append(self._excerpt([piece]))
                continue
            linked = [group for group in groups if mentioned(group) & mentioned([piece])]
            groups = [group for group in groups if group not in linked]
            groups.append([piece, *(other for group in linked for other in group)])
        members += [self._excerpt(group) for group in groups]
        if self.complete:
            unmentioned = [entry for entry in self.worlds.values if entry not in mentioned(self.pieces)]
            members += [self._default(entry) for entry in unmentioned]
        assert self._meet(members) == self.facts
        return members

    def _excerpt(self, pieces):
        stated = mentioned(piece for piece in self.pieces if len(piece) == 1)
        return self._worlds_of(pieces, mentioned(pieces) - stated if self.complete else ())

    def _worlds_of(self, pieces, completed):
        return union(self._reading(reading, completed) for reading in together(pieces))

    def _reading(self, reading, completed):
        about = defaultdict(list)
        for literal in reading:
            about[literal.entry].append(literal)
        stated = [self._entry(entry, said) for entry, said in about.items()]
        return self._meet(stated + [self._default(entry) for entry in completed if entry not in about])

    def _entry(self, entry, said):
        counts = {}
        for literal in filter(self._is_count, said):
            low, high = counts.get(literal.words, (literal.low, literal.high))
            counts[literal.words] = max(low, literal.low), min(high, literal.high)
        others = [literal for literal in said if not self._is_count(literal)]

        def fits(value):
            if counts:
                lows, highs = zip(*counts.values(), strict=True)
                if any(map(operator.gt, lows, highs)) or not max(lows) <= value <= sum(highs):
                    return False
            return all((literal.low <= value <= literal.high) != literal.denied for literal in others)

        return self.worlds.having(entry, fits) & self.meaning.defined(entry)

    def _is_count(self, literal):
        return not literal.denied and self.file.predicates[literal.entry.predicate].value == NUMBER

    def _default(self, entry):
        default = self.file.predicates[entry.predicate].default
        return self.worlds.all if default is None else self.worlds.where[entry][default]

    def _meet(self, sets):
        return reduce(operator.and_, sets, self.worlds.all)


@lru_cache(maxsize=1000)
def _theory(file, unheard_of, points):
    values = {entry: values_of(file, entry) for entry in (*file.entries, *unheard_of)}
    for entry, value in points:
        if value not in values[entry]:
            values[entry].append(value)
    worlds = Worlds(values)
    meaning = Meaning(file, worlds)
    return worlds, meaning, meaning.rules()


def _read(file, lines):
    """The pieces of the readable lines, and whether they are the whole scene."""
    found, complete = [], bool(lines)
    for line in lines:
        try:
            found += [] if line == NOTHING else pieces(file, line)
        except Unreadable:
            complete = False
    # `(a and a) or a` is the plain fact `a`.
    return [list(dict.fromkeys(tuple(dict.fromkeys(each)) for each in piece)) for piece in found], complete
