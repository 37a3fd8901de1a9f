"""Checks on the declarations of sorts, synonyms and predicates."""

from logicad_rules.language.declarations import NUMBER, REAL, TEXT, TRUTH, Predicate, Sort
from logicad_rules.language.diagnostics import Span
from logicad_rules.language.numbers import Number
from logicad_rules.language.scope import Mistake, Scope, declared_twice, unreserved
from logicad_rules.language.syntax import Name, Numeral, Phrase, String
from logicad_rules.language.words import normalise

_BUILT_IN = {"number": NUMBER, "real": REAL}


def new_sort_name(scope: Scope, name: Name) -> str:
    earlier = scope.vocabulary.sort(name.text) or _BUILT_IN.get(normalise(name.text))
    if earlier:
        raise declared_twice(name, earlier.span)
    return name.text


def declare_sort(scope: Scope, declaration: Phrase) -> None:
    name, members = declaration.items
    constants: dict[str, Span] = {}
    for member in members.items:
        with scope.reporting(Phrase("constant", (member,), member.span)):
            scope.declare(member, constants)
    if not constants:
        raise Mistake()
    scope.vocabulary.add_sort(Sort.of(new_sort_name(scope, name), tuple(constants), name.span))


def declare_synonyms(scope: Scope, declaration: Phrase) -> None:
    name, words = declaration.items
    vocabulary = scope.vocabulary
    constant = scope.constant(name)
    for word in words.items:
        with scope.reporting():
            spelling = vocabulary.spelling(unreserved(word))
            if spelling and spelling != constant and vocabulary.share_a_sort([constant, spelling]):
                hint = "constants are distinct; take it out of its sort, or out of this list"
                raise Mistake(
                    f"`{word.text}` is a constant, and cannot also be `{constant}`", word.span, hint
                )
            vocabulary.add_synonym(word.text, constant)


def declare_predicate(scope: Scope, declaration: Phrase) -> None:
    name, sort_names, *given = declaration.items
    unreserved(
        name,
        also=("abs", "sum", "true", "false", "nothing", *(["parts"] if scope.vocabulary.measures else [])),
    )
    if earlier := scope.vocabulary.predicate(name.text):
        raise declared_twice(name, earlier.span)
    options: dict[str, Phrase] = {}
    for option in given:
        if isinstance(option, Phrase) and options.setdefault(option.kind.lower(), option) is not option:
            raise Mistake(f"`{option.kind.lower()}` is given twice", option.span, "keep only one")

    names: list[Name] = list(sort_names.items if sort_names else ())
    value = TRUTH
    if "functional" in options:
        if not names:
            raise Mistake("a functional predicate needs a value", name.span, f"write `{name.text}(number)`")
        last = names.pop()
        value = _built_in(scope, last) or scope.sort(last)
    arguments = tuple(_argument_sort(scope, each) for each in names)

    default = closed = None
    with scope.reporting():
        if "default" in options and ("external" in options or value is TEXT):
            what = "an `external` predicate" if "external" in options else "a text"
            raise Mistake(
                f"{what} has no default", options["default"].span, "remove it: what is not given is open"
            )
        default = _default(scope, options["default"].items[0], value) if "default" in options else None
        if "closed" in options and default is None:
            hint = (
                f"add `default {'false' if value is TRUTH else value.constants[0] if value.constants else 0}`"
            )
            raise Mistake("`closed` needs a `default` for the other entries", options["closed"].span, hint)
    if "closed" in options:
        closed = _listed(scope, options["closed"], arguments)
    text = " ".join(option.text for option in given if isinstance(option, String))
    scope.vocabulary.add_predicate(
        Predicate(name.text, arguments, value, default, closed, text, name.span, "external" in options)
    )


def _built_in(scope: Scope, name: Name) -> Sort | None:
    """A file may have a sort of its own called `text`."""
    word = normalise(name.text)
    return TEXT if word == "text" and not scope.vocabulary.sort(word) else _BUILT_IN.get(word)


def _argument_sort(scope: Scope, name: Name) -> Sort:
    if _built_in(scope, name):
        hint = "put it last, and add `functional`"
        raise Mistake(f"`{name.text}` can only be the value of a functional predicate", name.span, hint)
    return scope.sort(name)


def _default(scope: Scope, given: Name | Numeral, sort: Sort) -> Number:
    match given:
        case Name(text) if sort is TRUTH and normalise(text) == "false":
            return 0
        case _ if sort is TRUTH:
            hint = "write `default false`, or add `functional`"
            raise Mistake("a relation's default can only be `false`", given.span, hint)
        case Name() if sort.constants:
            return sort.index[scope.constant(given, sort)]
        case Numeral(value) if not sort.constants and sort.admits(value):
            return value
    example = sort.constants[0] if sort.constants else 0
    message = f"`{given.span.text}` is not of the sort `{sort.name}`"
    raise Mistake(message, given.span, f"give a value such as `{example}`")


def _listed(scope: Scope, closed: Phrase, arguments: tuple[Sort, ...]) -> frozenset[str]:
    if not arguments:
        scope.report(Mistake("this predicate has no entries to list", closed.span, "remove `closed`"))
        return frozenset()
    either = " or ".join(dict.fromkeys(sort.name for sort in arguments))
    listed = set()
    for name in closed.items[0].items if closed.items[0] else ():
        with scope.reporting():
            listed.add(scope.one_of(either, name, *(sort.index for sort in arguments)))
    return frozenset(listed)
