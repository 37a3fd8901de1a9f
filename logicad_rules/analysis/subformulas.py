"""The parts of a formula as it is written."""

from collections.abc import Iterator

from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.scope import Scope
from logicad_rules.language.syntax import Call, Expression, Operation, Quantified
from logicad_rules.theory.domains import Bindings, paired, part_named
from logicad_rules.theory.formulas import Formula
from logicad_rules.theory.ground import Grounder


def nodes(node: Expression) -> Iterator[Expression]:
    yield node
    match node:
        case Call(arguments=inner) | Operation(operands=inner):
            for each in inner:
                yield from nodes(each)
        case Quantified(body=body):
            yield from nodes(body)


def over_instances(file: RuleFile, formula: Expression) -> Iterator[tuple[Quantified, str]]:
    """Each quantifier that ranges over a part's instances, with the part."""
    for node in nodes(formula):
        if isinstance(node, Quantified) and not isinstance(node.domain, tuple):
            name = paired(node, node.domain) if isinstance(node.domain, Call) else node.domain
            if part := part_named(file, Scope(file.vocabulary, []), name):
                yield node, part


def conditions(
    grounder: Grounder, node: Expression, bindings: Bindings
) -> Iterator[tuple[Expression, Formula]]:
    """The condition of each `->`, with when it holds: once for each member of the quantifiers around it."""
    match node:
        case Operation(operator, operands):
            if operator == "->":
                yield operands[0], grounder.formula(operands[0], bindings).holds
            for each in operands:
                yield from conditions(grounder, each, bindings)
        case Quantified(body=body):
            for inner in grounder.bind(node, bindings):
                yield from conditions(grounder, body, inner)
