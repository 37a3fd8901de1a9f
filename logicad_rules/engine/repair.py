"""The smallest repair: change the fewest entries, and those by the least, of the parts that are at fault."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from logicad_rules import limits
from logicad_rules.engine.components import Component, Components, Mend
from logicad_rules.engine.explain import minimal
from logicad_rules.engine.margins import State, assess, standing
from logicad_rules.engine.result import Repair, Step, Verdict
from logicad_rules.engine.wording import bare, deviation, noun
from logicad_rules.errors import LogicadError
from logicad_rules.facts.scene import Scene
from logicad_rules.language.declarations import NUMBER, TRUTH
from logicad_rules.language.measures import MEASURES, Unit
from logicad_rules.language.numbers import Number
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.strings import Pattern
from logicad_rules.provers.cases import Case
from logicad_rules.provers.texts import Texts
from logicad_rules.provers.z3.nearest import Option, Search, clamp, exactly
from logicad_rules.provers.z3.prover import Z3Prover
from logicad_rules.theory.claims import Claim, assume, components, is_observable
from logicad_rules.theory.entries import count_of, defined, is_measure, observed
from logicad_rules.theory.evaluate import Ranges, simplify
from logicad_rules.theory.formulas import Entry, Within, all_of, entries_of, equals, negate, walk
from logicad_rules.theory.printing import show_fact, show_value
from logicad_rules.theory.rewriting import linearised
from logicad_rules.theory.theory import Clause

_MOST_OPTIONS = 3


class _Doubt(NamedTuple):
    """What a fact says beyond its ranges. The `entries` are those that were not seen exactly."""

    claim: Claim
    entries: Sequence[Entry]


def smallest_repair(
    scene: Scene, parts: Sequence[Component], unproved: Sequence[Clause], deadline: float
) -> Repair | None:
    """None if the solver gives up. The scene must have consistent facts and no gaps."""
    while (mends := _mends(scene.theory.file, parts, set(unproved), deadline)) is not None:
        short = {
            part: max(int(count), 2 * most)
            for part, most in scene.theory.bounds.items()
            for mend in mends
            if (count := mend.after.get(count_of(part), 0)) > most
        }
        if not short:
            steps = [step for mend in mends for step in mend.steps]
            return Repair(tuple(steps), tuple([line for mend in mends for line in mend.facts]))
        # The instances to add must keep the rules too, so those are written out for more.
        try:
            scene = scene._replace(theory=scene.theory.up_to({**scene.theory.bounds, **short}))
        except LogicadError:
            break
        seen, parts = Z3Prover(deadline).given(scene.facts), Components().of(scene)
        unproved = [each for each in scene.clauses if seen.allows(each.negation) is not False]
    return None


def _mends(
    file: RuleFile, parts: Sequence[Component], failing: set[Clause], deadline: float
) -> list[Mend] | None:
    mends = {each: each.mend for each in parts}
    solved: dict[Component, _Mending] = {}
    for each in [each for each, mend in mends.items() if mend is None]:
        if failing.isdisjoint(each.clauses):
            stated = [fact for fact in each.facts if fact.entries and not fact.is_default]
            mends[each] = each.mend = Mend((), sorted(line for fact in stated for line in fact.lines), {})
        elif each.original and each.original.mend:
            mends[each] = each.mend = each.original.mend
        elif not solved.setdefault(each, _Mending(file, each, failing, deadline)).solve():
            return None
    if solved:
        recounted = {part for each in (*solved.values(), *mends.values()) if each for part in each.recounted}
        for each, mending in solved.items():
            mends[each] = mending.mend(recounted)
            if each.original and each.outcomes is not None and time.monotonic() <= deadline:
                each.original.mend = mends[each]
    return [*filter(None, mends.values())]


class _Mending:
    """The repair of one connected component."""

    def __init__(self, file: RuleFile, component: Component, failing: set[Clause], deadline: float) -> None:
        clauses, facts = component.clauses, component.facts
        self._file, self._clauses, self._failing, self._deadline = file, clauses, failing, deadline
        self._compared = {entry: clause for clause in clauses for entry in clause.entries}
        if file.vocabulary.patterns:
            ties = Texts(self._compared, [claim.formula for claim in (*clauses, *facts)]).stateable()
            rules = {observed(entry): clause.rule for entry, clause in self._compared.items()}
            self._clauses = [*clauses, *(Clause(formula, rules[text]) for text, formula in ties.items())]
        self._facts = sorted(facts, key=lambda fact: fact.lines)
        self._known, rest = assume({}, (), self._facts) or ({}, [])
        self._after = {entry: clamp(0, ends) for entry, ends in self._known.items()}
        self._seen = {entry: None for entry, (low, high) in self._known.items() if low == high}
        self._doubts = [_Doubt(each, [e for e in each.entries if e not in self._seen]) for each in rest]
        self._held = next(filter(self._can_hold, self._to_hold()), {})
        self._solved: list[tuple[list[Clause], tuple[str, ...], list[Option]]] = []

    def solve(self) -> bool:
        """What the entries that are held leave of the clauses may fall apart, and each piece is a step."""
        held = self._held
        pieces = {replace(c, formula=simplify(c.formula, held)) if held else c: c for c in self._clauses}
        whole: list[Clause | _Doubt] = [*pieces, *self._doubts]
        for piece in components(whole) if held else [whole]:
            clauses = [each for each in piece if isinstance(each, Clause)]
            options = self._options(clauses, [each for each in piece if isinstance(each, _Doubt)])
            if not options:
                return False
            self._after |= options[0].after
            if mended := dict.fromkeys(each.rule.name for each in clauses if pieces[each] in self._failing):
                self._solved.append((clauses, tuple(mended), options))
        return True

    @property
    def recounted(self) -> frozenset[str]:
        changed = [entry for *_, options in self._solved for entry in options[0].changed]
        return frozenset([e.arguments[0] for e in changed if e.sort is NUMBER and is_measure(self._file, e)])

    def mend(self, recounted: set[str]) -> Mend:
        steps = []
        for clauses, rules, options in self._solved:
            texts = dict.fromkeys([self._words(clauses, option, recounted) for option in options])
            if text := ", or ".join(filter(None, texts)):
                steps.append(Step(rules, text))
        known = exactly(self._after)
        # A text settles its patterns.
        stated = [e for e in known if is_observable(e) and observed(e) is e]
        lines = [show_fact(e, *known[e]) for e in stated if simplify(defined(self._file, e), known)]
        return Mend(steps, lines, self._after, self.recounted)

    def _to_hold(self) -> Iterator[Ranges]:
        """Entries that should stay as seen, though changing them might take less. The most first."""
        predicates = self._file.vocabulary.predicates
        external = [e for e in self._seen if e.predicate in predicates and predicates[e.predicate].external]
        datums = []
        if any(map(self._is_size, self._seen)):
            moving = self._with_followers(self._at_fault)
            datums = [entry for entry in self._seen if self._is_size(entry) and entry not in moving]
            mismatched = {
                entry
                for clause in self._failing.intersection(self._clauses)
                if standing(self._file, clause, self._known).state is not State.MISSED
                for entry in clause.entries
            }
            others = [
                e for e in self._seen if e.sort.whole and is_measure(self._file, e) and e not in mismatched
            ]
            yield {entry: self._known[entry] for entry in (*others, *datums, *external)}
        subjects = {subject for subject, *_ in self._limited} if datums else ()
        mere_datums = [entry for entry in datums if entry not in subjects]
        for entries in filter(None, ([*datums, *external], datums, mere_datums)):
            yield {entry: self._known[entry] for entry in entries}

    def _can_hold(self, held: Ranges) -> bool:
        claims = (Claim(linearised(clause.formula)) for clause in self._clauses)
        return bool(Z3Prover(self._deadline, held).given(claims).consistent())

    @cached_property
    def _at_fault(self) -> set[Entry]:
        shown = [each for each in self._clauses if not each.is_remote or each in self._failing]
        standings = [standing(self._file, each, self._known) for each in shown]
        _, measurements = assess(self._file, Verdict.ANOMALOUS, standings)
        return {each.at_fault for each in measurements if each.at_fault}

    @cached_property
    def _limited(self) -> list[tuple[Entry, ...]]:
        """The entries of each limit: its subject, and then the datums that it is measured from."""
        nodes = (node for clause in self._clauses for node in walk(clause.formula))
        return [entries_of(node) for node in nodes if isinstance(node, Within)]

    def _with_followers(self, entries: set[Entry]) -> set[Entry]:
        """With those that are measured from them, as an icon's place is from its label's."""
        while more := {first for first, *datums in self._limited if entries.intersection(datums)} - entries:
            entries = entries | more
        return entries

    def _is_size(self, entry: Entry) -> bool:
        return not entry.sort.whole and is_measure(self._file, entry)

    def _options(self, clauses: list[Clause], doubts: list[_Doubt]) -> list[Option]:
        doubted = [entry for each in doubts for entry in each.entries if is_observable(entry)]
        entries = dict.fromkeys([entry for each in clauses for entry in each.entries] + doubted)
        wished = [*filter((self._known.keys() | doubted).__contains__, entries)]
        start = Case(self._known, [each.claim for each in doubts])
        deadline = min(self._deadline, time.monotonic() + limits.REPAIR_SECONDS)
        search = Search(all_of([each.formula for each in clauses]), {}, wished, start, deadline)
        found = islice(search.options(), _MOST_OPTIONS)
        return [Option(before, {entry: after[entry] for entry in entries}) for before, after in found]

    def _words(self, clauses: list[Clause], option: Option, recounted: set[str]) -> str:
        (before, after), changed = option, option.changed
        # One instance more or less changes the part's area, its edges and the numbers of the others.
        own = [
            entry
            for entry in changed
            if not self._is_size(entry) or recounted.isdisjoint(map(self._file.part_of, entry.arguments))
        ]
        said = [entry for entry in own if not self._goes_without_saying(entry)] or own
        words = [
            _change(self._file, entry, before[entry], after[entry]) for entry in said if self._can_mend(entry)
        ]

        # The nearest scene starts from one reading and from a guess at each open entry. Say where that
        # matters, but not of a part that is yet to be added.
        guessed = [
            entry
            for entry in after
            if entry not in self._seen and entry not in changed
            if simplify(defined(self._file, entry), self._known)
        ]
        if guessed:
            sure = exactly({entry: value for entry, value in after.items() if entry not in guessed})
            breach = Claim(negate(all_of(clause.formula for clause in clauses)))
            untouched = (fact for fact in self._facts if set(changed).isdisjoint(fact.entries))
            failure = Z3Prover(self._deadline, sure).given([breach, *untouched])
            if failure.consistent() is not False:
                needed = minimal(failure, guessed, lambda entry: [Claim(equals(entry, after[entry]))])
                words.append(
                    "make sure that " + " and ".join(_state(self._file, e, after[e]) for e in needed)
                )
        return " and ".join(words)

    def _can_mend(self, entry: Entry) -> bool:
        """A score of unlikeness to the good photos tells nobody what to change."""
        measure = MEASURES[entry.predicate] if is_measure(self._file, entry) else None
        return not (measure and measure.needs_good and measure.unit is Unit.NONE)

    def _goes_without_saying(self, entry: Entry) -> bool:
        if isinstance(entry.sort, Pattern):
            return observed(entry) in self._compared
        # A text that only has to match is a mere sample, and a follower only moves along.
        is_follower = bool(self._held) and self._is_size(entry) and entry not in self._at_fault
        return is_follower or entry not in self._compared


def _change(file: RuleFile, entry: Entry, before: Number, after: Number) -> str:
    old, new, more = show_value(entry, before), show_value(entry, after), after > before
    if isinstance(entry.sort, Pattern):
        return f'make {noun(file, entry)} {"" if after else "not "}match "{entry.sort.name}"'
    if entry.sort is TRUTH:
        return f"make {entry} {'true' if after else 'false'}"
    if entry.sort is NUMBER:
        what = _counted(entry) if is_measure(file, entry) else f"{'to' if more else 'from'} {entry}"
        return f"{'add' if more else 'remove'} {abs(after - before)} {what}"
    if entry.sort.whole:
        return f"change {noun(file, entry)} from {old} to {new}"
    if is_measure(file, entry):
        return deviation(file, entry, float(after - before))
    return f"{'raise' if more else 'lower'} {entry} from {old} to {new}"


def _state(file: RuleFile, entry: Entry, value: Number) -> str:
    if entry.sort is NUMBER and is_measure(file, entry) and value < 2:
        return f"there is {value or 'no'} {_counted(entry)}"
    shown = str(bool(value)).lower() if entry.sort is TRUTH else show_value(entry, value)
    return f"{noun(file, entry)} is {shown}"


def _counted(entry: Entry) -> str:
    return " in ".join([*map(bare, entry.arguments[:1]), *entry.arguments[1:]])
