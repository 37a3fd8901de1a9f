"""Moved."""

from logicad_rules.theory.rewriting import linearised, renamed

__all__ = ["linearised", "renamed"]
