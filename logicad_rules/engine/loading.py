"""A rule file, to its theory, with every mistake in it found in one run."""

import time
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

from logicad_rules import limits
from logicad_rules.engine.explain import minimal
from logicad_rules.errors import LoadError, LogicadError
from logicad_rules.facts.scene import GAP, split_facts
from logicad_rules.facts.statements import Unreadable, parse_fact
from logicad_rules.language.collector import without_collector
from logicad_rules.language.declarations import Example
from logicad_rules.language.diagnostics import Diagnostic, listing, suggest
from logicad_rules.language.includes import Reader, portable, read_rule_file
from logicad_rules.language.resolve import resolve
from logicad_rules.language.scope import Scope
from logicad_rules.language.syntax_errors import DECLARATIONS
from logicad_rules.language.vocabulary import Vocabulary
from logicad_rules.provers.z3.prover import Z3Prover
from logicad_rules.theory.claims import components
from logicad_rules.theory.theory import Theory, by_rule


def bundled() -> dict[str, Path]:
    """The bundled rule sets, by names such as `breakfast_box` and `measured/pushpins`."""
    folder = Path(str(import_module("logicad_rulesets").__file__)).parent
    return {
        path.relative_to(folder).with_suffix("").as_posix(): path for path in sorted(folder.rglob("*.logic"))
    }


def locate(name: str | Path) -> Path:
    """The file at that path or, for a bare name such as `breakfast_box`, the bundled rule set.

    A name with an ending is a path and nothing else, so a missing file is never replaced by other rules.
    """
    path = Path(name)
    if path.exists() and not path.is_dir():
        return path
    known, bare = bundled(), portable(str(name))
    if bare in known:
        return known[bare]
    if path.is_dir():
        raise LogicadError(f"`{name}` is a folder, not a rule file")
    if path.suffix:
        alike = [each for each in (bare.removesuffix(path.suffix), path.stem) if each in known] or [
            "breakfast_box"
        ]
        raise LogicadError(
            f"there is no file `{name}`; only a bare name, such as `{alike[0]}`, means a bundled rule set"
        )
    hint = suggest(bare, known, f"bundled are {listing(known, 20)}")
    raise LogicadError(f"`{name}` is not a file or a bundled rule set; {hint}")


def load_theory(path: Path, content: bytes, read: Reader = read_rule_file) -> Theory:
    """The rules may still contradict each other."""
    scope = Scope(Vocabulary(), [])
    with without_collector(len(content)):
        file = resolve(path, content, scope, read)
        theory = Theory(file, scope)
    problems = scope.problems + [problem for example in file.examples for problem in _syntax_errors(example)]
    if problems:
        order = {source.path: place for place, source in enumerate(file.sources)}
        problems.sort(key=lambda each: (order[each.span.source.path], each.span.start))
        raise LoadError(problems[: limits.REPORTED_ERRORS])
    return theory


def _syntax_errors(example: Example) -> Iterator[Diagnostic]:
    """A declaration with a misspelt keyword would otherwise pass for a line of the example before it."""
    for fact in split_facts(example.facts or ""):
        try:
            if not fact.startswith(GAP):
                parse_fact(fact)
        except Unreadable as error:
            start = example.body.start + example.body.text.index(fact)
            span = example.body._replace(start=start, end=start + len(fact))
            hint = suggest(fact.split()[0], DECLARATIONS, str(error))
            yield Diagnostic(f"this is not a fact of the example `{example.name}`", span, hint)
            return


def contradictions(theory: Theory) -> list[Diagnostic]:
    """A minimal set of rules that no product can keep, from each part of the theory that has one."""
    prover = Z3Prover(time.monotonic() + limits.LOAD_SECONDS)
    if prover.given(theory.clauses).consistent() is not False:
        return []
    found: dict[tuple[str, ...], None] = {}
    for clauses in components(theory.clauses):
        if len(found) < limits.REPORTED_ERRORS and prover.given(clauses).consistent() is False:
            rules = by_rule(clauses)
            found[tuple(minimal(prover, list(rules), rules.__getitem__))] = None
    # Time may run out before the part that is at fault is found.
    return [_contradiction(theory, names) for names in found or [tuple(by_rule(theory.clauses))]]


def _contradiction(theory: Theory, names: Sequence[str]) -> Diagnostic:
    *others, last = sorted((theory.rules[name] for name in names), key=lambda rule: rule.formula is not None)
    if not others:
        hint = "no product could pass; look for conditions that contradict each other"
        return Diagnostic(f"the rule `{last.name}` can never hold", last.span, hint)
    places = ", ".join(f"`{rule.name}` is at {rule.span}" for rule in others[:8])
    hint = f"no product could pass; loosen one of them ({places})"
    return Diagnostic(f"the rules {listing(names)} contradict each other", last.span, hint)
