"""A rule engine for explainable visual inspection."""

from logicad_rules.errors import LoadError, LogicadError, MissingExtra

__all__ = ["LoadError", "LogicadError", "MissingExtra"]
