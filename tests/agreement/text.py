"""Trees to the text that the engine reads, and the facts that it prints back to trees."""

import ast
import re
from decimal import Decimal
from fractions import Fraction
from functools import reduce

from tests.agreement.syntax import (
    Apply,
    Arithmetic,
    Claim,
    Compare,
    Connective,
    HasValue,
    Not,
    Quantified,
    Sort,
    Sum,
    Unary,
    Within,
)

PLURALS = {"washer": "washers", "box": "boxes", "berry": "berries", "banana_chip": "banana_chips"}
PLURALS |= {"order": "orders", "peach": "peaches", "mandarin": "mandarins"}
SINGULARS = {plural: word for word, plural in PLURALS.items()}
SPELLINGS = {
    "plain": lambda word: word,
    "upper": str.upper,
    "plural": lambda word: PLURALS.get(word, word),
    "prose": lambda word: PLURALS.get(word, word).replace("_", " ").title(),
}

# Only the brackets that precedence needs are written, so the engine's parser is on trial too.
BINDING = {"<->": 1, "->": 2, "or": 3, "and": 4, "not": 5, "=": 6, "+": 7, "-": 7, "*": 8, "/": 8, "sign": 9}


def rule_text(file):
    lines = [f"sort {sort.name}: {', '.join(sort.members)}" for sort in file.sorts]
    lines += [f"synonym {name}: {word}" for word, names in file.synonyms.items() for name in names]
    lines += [_declaration(predicate) for predicate in file.predicates.values() if not predicate.measure]
    lines += _parts(file.parts)
    lines += [f"rule {name}: {expression_text(formula)}" for name, formula in file.rules.items()]
    return "\n".join(lines) + "\n"


def _declaration(predicate):
    places = [place.name for place in predicate.places]
    if predicate.value is None:
        line = f"predicate {_call(predicate.name, places)}"
    else:
        value = predicate.value.name if isinstance(predicate.value, Sort) else predicate.value
        line = f"predicate {_call(predicate.name, [*places, value])} functional"
    if predicate.default is not None:
        line += f" default {expression_text(predicate.default)}"
    if predicate.closed is not None:
        line += f" closed {{{', '.join(predicate.closed)}}}"
    return line


def _parts(parts):
    lines = [f"part {name}" for name in parts.names]
    if parts.kinds:
        lines[0] += f": {parts.kinds.name}"
    if parts.bulk:
        lines[-1] += " bulk"
    if parts.grid:
        follows = f" follows {parts.follows}" if parts.follows else ""
        lines.append(f"zone {parts.grid.name} grid 1 by {len(parts.grid.members)} at 0, 0, 90, 90{follows}")
    return lines + ["allow foreign"] * parts.allow_foreign


def _call(name, arguments):
    return f"{name}({', '.join(arguments)})" if arguments else name


def _number(value):
    decimal = Decimal(value.numerator) / value.denominator
    return f"{decimal:f}" if decimal == value else str(value)


def _domain(variable, sort):
    return f"{variable} in {sort.name or '{' + ', '.join(sort.members) + '}'}"


def expression_text(node, needs=0, last=True):
    """`needs` is how tightly the context binds, and `last` whether nothing follows in it."""
    match node:
        case bool():
            return str(node).lower()
        case Fraction():
            return _number(node)
        case str():
            return node
        case Apply(predicate, arguments):
            return _call(predicate, [expression_text(argument) for argument in arguments])
        case HasValue(Apply(predicate, arguments), value):
            return expression_text(Apply(predicate, (*arguments, value)))
        case Unary("abs", operand):
            return f"abs({expression_text(operand)})"
        case Sum(variable, sort, term):
            return f"sum({_domain(variable, sort)}: {expression_text(term)})"
        case Quantified(quantifier, count, variable, sort, body):
            head = quantifier if count is None else f"{quantifier} {count}"
            text = f"{head} {_domain(variable, sort)}: {expression_text(body)}"
            return text if last else f"({text})"
        case Unary("-", operand):
            binds, text = BINDING["sign"], f"-{expression_text(operand, BINDING['sign'])}"
        case Not(operand):
            binds = BINDING["not"]
            text = f"not {expression_text(operand, binds, last or binds < needs)}"
        case Within(term, low, high):
            binds, text = BINDING["="], f"{expression_text(term)} in {_number(low)}..{_number(high)}"
        case Compare(operator, left, right):
            binds, text = BINDING["="], f"{expression_text(left)} {operator} {expression_text(right)}"
        case Arithmetic(operator, left, right) | Connective(operator, left, right):
            binds = BINDING[operator]
            before = expression_text(left, binds + (operator in ("->", "<->")), last=False)
            after = expression_text(right, binds + (operator != "->"), last or binds < needs)
            text = f"{before} {operator} {after}"
    return f"({text})" if binds < needs else text


def fact_text(fact, needs=0):
    match fact:
        case str():
            return fact
        case Claim(predicate, words, value, spelling):
            spell = SPELLINGS[spelling]
            name = predicate.upper() if spelling == "upper" else predicate
            arguments = [spell(word) for word in words]
            if isinstance(value, tuple):
                return f"{_call(name, arguments)} in {_number(value[0])} .. {_number(value[1])}"
            if value is not None:
                arguments.append(spell(value) if isinstance(value, str) else _number(value))
            return _call(name, arguments)
        case Not(operand):
            return f"not {fact_text(operand, BINDING['not'])}"
        case Connective(operator, left, right):
            binds = BINDING[operator]
            word = operator if needs else operator.upper()
            text = f"{fact_text(left, binds)} {word} {fact_text(right, binds)}"
            return f"({text})" if binds < needs else text


def read_fact(file, text):
    """A fact as the engine prints it. Once its numbers are quoted, it is a Python expression."""
    quoted = re.sub(r"(?<![\w.])-?\d+([./]\d+)?", r"'\g<0>'", text)
    source = re.sub(r"('\S+') \.\. ('[^']+')", r"(\1, \2)", quoted)

    def atom(node):
        if isinstance(node, ast.Name):
            return node.id, ()
        return node.func.id, tuple(
            SINGULARS.get(a.id, a.id) if isinstance(a, ast.Name) else Fraction(a.value) for a in node.args
        )

    def read(node):
        match node:
            case ast.BoolOp(operator, operands):
                word = "or" if isinstance(operator, ast.Or) else "and"
                return reduce(lambda left, right: Connective(word, left, right), map(read, operands))
            case ast.UnaryOp(_, operand):
                return Not(read(operand))
            case ast.Compare(entry, _, [ends]):
                return Claim(*atom(entry), tuple(Fraction(end.value) for end in ends.elts))
        name, words = atom(node)
        if name not in file.predicates:
            return name
        places = len(file.predicates[name].places)
        return Claim(name, words[:places], *words[places:])

    return read(ast.parse(source, mode="eval").body)
