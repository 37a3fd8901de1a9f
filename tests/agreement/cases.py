"""A rule file with a scene, as the engine and the evaluator each see it."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

from hypothesis import strategies as st

import logicad_rules
from tests.agreement.dice import Dice
from tests.agreement.oracle import Oracle
from tests.agreement.rule_files import rule_file
from tests.agreement.scenes import Scenes
from tests.agreement.syntax import RuleFile
from tests.agreement.text import fact_text, read_fact, rule_text

SCENES_A_FILE = 3


@cache
def loaded(text):
    """None where the rules contradict each other."""
    try:
        return logicad_rules.loads(text)
    except logicad_rules.LoadError as error:
        if not all(d.message.endswith(("contradict each other", "never hold")) for d in error.diagnostics):
            raise
        return None


@dataclass(frozen=True)
class Case:
    file: RuleFile
    lines: tuple

    @property
    def rules(self):
        return loaded(rule_text(self.file))

    @cached_property
    def facts(self):
        return [fact_text(line) for line in self.lines]

    @cached_property
    def expected(self):
        """The evaluator's verdict, or None where the rules contradict each other."""
        oracle = self.oracle()
        return oracle.verdict if oracle.good else None

    @cached_property
    def result(self):
        return self.check()

    def check(self, **options):
        return self.rules.check(self.facts, **options)

    def oracle(self, also=()):
        return Oracle(self.file, self.lines, also)

    def read(self, facts):
        return [read_fact(self.file, fact) for fact in facts]

    def without_rule(self, name):
        rules = {other: formula for other, formula in self.file.rules.items() if other != name}
        return replace(self, file=replace(self.file, rules=rules))

    def smaller(self):
        if len(self.file.rules) > 1:
            yield from map(self.without_rule, self.file.rules)
        for index in range(len(self.lines)):
            yield replace(self, lines=self.lines[:index] + self.lines[index + 1 :])

    def __str__(self):
        return "\n".join([rule_text(self.file), "facts:", *self.facts])


@st.composite
def cases(draw):
    """Several scenes for one rule file."""
    dice = Dice(draw)
    file = rule_file(dice)
    scenes = Scenes(dice, file)
    return [Case(file, scenes.scene()) for _ in range(SCENES_A_FILE)]


def having(verdict, cases):
    return [case for case in cases if case.expected == verdict]


def check_each(cases, claim):
    """The claim's result for each case. The first to fail is cut down to the rules and facts it needs."""

    def failure(case):
        try:
            claim(case)
        except Exception as error:
            return error

    def fails_alike(other):
        return other.expected == case.expected and type(failure(other)) is type(failure(case))

    results = []
    for case in cases:
        try:
            results.append(claim(case))
        except Exception as error:
            while smaller := next(filter(fails_alike, case.smaller()), None):
                case = smaller
            shown = failure(case) or error
            shown.add_note(str(case))
            raise shown from None
    return results
