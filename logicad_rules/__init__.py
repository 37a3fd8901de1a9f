"""A rule engine for explainable visual inspection.

>>> rules = load("breakfast_box")
>>> rules.check("left(apple, 1); left(nectarine, 1)").verdict
<Verdict.ANOMALOUS: 'anomalous'>
"""

from logicad_rules.engine.result import Measurement, Repair, Result, Verdict, Violation
from logicad_rules.engine.rules import Rules, load, loads
from logicad_rules.errors import LoadError, LogicadError, MissingExtra
from logicad_rules.facts.scene import incomplete

__all__ = [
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
]
