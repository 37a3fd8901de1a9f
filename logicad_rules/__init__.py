"""A rule engine for explainable visual inspection.

>>> rules = load("breakfast_box")
>>> rules.check("left(apple, 1); left(nectarine, 1)").verdict
<Verdict.ANOMALOUS: 'anomalous'>
"""

from importlib import import_module
from typing import TYPE_CHECKING

from logicad_rules.engine.result import Measurement, Repair, Result, Verdict, Violation
from logicad_rules.engine.rules import Rules, load, loads
from logicad_rules.errors import LoadError, LogicadError, MissingExtra
from logicad_rules.facts.scene import incomplete
from logicad_rules.language.strings import quoted

if TYPE_CHECKING:
    from logicad_rules.inspection.inspector import Inspector
    from logicad_rules.report.inspection import Inspection

__all__ = [
    "Inspection",
    "Inspector",
    "LoadError",
    "LogicadError",
    "Measurement",
    "MissingExtra",
    "Repair",
    "Result",
    "Rules",
    "Verdict",
    "Violation",
    "incomplete",
    "load",
    "loads",
    "quoted",
]


def __getattr__(name: str) -> object:
    # These two stand above perception, which itself imports this module.
    if name in ("Inspection", "Inspector"):
        return getattr(import_module(f"{__name__}.inspection.inspector"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
