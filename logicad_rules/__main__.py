from logicad_rules.cli import script

script()
