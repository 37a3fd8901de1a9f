import json
import re
from importlib.resources import files

from logicad_rules.analysis.editing.lexicon import BUILT_IN, keywords

PATTERNS = json.loads((files("logicad_grammars") / "textmate/logic.tmLanguage.json").read_bytes())["patterns"]


def scopes(line):
    """As TextMate does it: the match that starts first wins, and of those the first in the list."""
    found, place = [], 0
    while matches := [(m, each) for each in PATTERNS if (m := re.compile(each["match"]).search(line, place))]:
        match, pattern = min(matches, key=lambda each: each[0].start())
        groups = pattern.get("captures", {"0": pattern}).items()
        found += [(match[int(n)], each["name"].rsplit(".", 1)[0]) for n, each in groups if match[int(n)]]
        place = match.end()
    return found


def test_it_has_exactly_the_keywords_of_the_grammar():
    lists = re.findall(r"\(\?i:([\w|]+)\)", " ".join(each["match"] for each in PATTERNS))
    coloured = {word for each in lists for word in each.split("|")}
    assert coloured - set(BUILT_IN) == {word for words in keywords().values() for word in words}


def test_a_rule_is_coloured():
    assert scopes('Rule r2 "a # b": not gap(zone, p_1) in 1.5..2  # "c"') == [
        ("Rule", "keyword.control"),
        ("r2", "entity.name.type"),
        ('"a # b"', "string.quoted.double"),
        ("not", "keyword.operator.word"),
        ("gap", "entity.name.function"),
        ("in", "keyword.operator.word"),
        ("1.5", "constant.numeric"),
        ("..", "keyword.operator"),
        ("2", "constant.numeric"),
        ('# "c"', "comment.line.number-sign"),
    ]
    assert scopes("ignore at 1")[:2] == [("ignore", "keyword.control"), ("at", "storage.modifier")]
