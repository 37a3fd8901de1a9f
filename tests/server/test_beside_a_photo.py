"""External facts, and the caller's own detections."""

import json
from urllib.parse import quote

import pytest

from tests.server.in_process import running
from tests.server.pins import photo
from tests.service import form

pytestmark = pytest.mark.slow

ORDER = """\
part pin
predicate ordered(number) functional external
rule as_ordered: count(pin) = ordered
"""
CHECK = "/products/order/check"
TWO_PINS = json.dumps([{"name": "pin", "box": [x, 50, x + 40, 90], "confidence": 0.97} for x in (50, 150)])


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("line")).joinpath("order.logic").write_text(ORDER)
    with running(folder, editing=False) as service:
        yield service


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"facts": "ordered(2)"}, "normal"),
        ({"facts": "\ufeffordered(3)\r\n".encode()}, "anomalous"),
        ({}, "unknown"),
        ({"facts": "ordered(3); count(pin, 3)"}, "error"),
        ({"facts": "ordered(2)  # pièces".encode("cp1252")}, "error"),
        ({"facts": "ordered(0)", "detections": "[]"}, "normal"),
        *(
            ({"facts": "ordered(0)", "detections": each}, "error")
            for each in ("", "null", "7", "{}", '"a.json"', "[{}]")
        ),
    ],
)
def test_a_form_brings_facts_and_detections(service, fields, verdict):
    answer = service.ask("POST", CHECK, *form(**{"photo": photo(), "detections": TWO_PINS} | fields))
    assert answer.json["verdict"] == verdict
    assert "a fault in" not in str(answer.json["reason"])


def test_facts_may_come_in_the_query_but_not_twice(service):
    path, fields = f"{CHECK}?facts={quote('ordered(2)')}", {"photo": photo(), "detections": TWO_PINS}
    assert service.ask("POST", path, *form(**fields)).json["verdict"] == "normal"
    assert "given twice" in service.ask("POST", path, *form(**fields, facts="ordered(3)")).json["error"]


def test_facts_are_not_judged_alone_when_the_photo_is_in_the_wrong_field(service):
    answer = service.ask("POST", CHECK, *form(image=photo(), facts=b"ordered(2); count(pin, 2)"))
    assert (answer.status, answer.json["error"]) == (400, "the form needs a file in the field `photo`")
