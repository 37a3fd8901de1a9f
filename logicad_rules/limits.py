"""How much the engine takes on. Each limit is far above real use; past one comes a quick refusal."""

# Words and signs, in a rule file or in a scene. The time to parse goes by these, and not by the length.
TOKENS = 500_000

RULE_FILE_BYTES = 2_000_000
INCLUDED_FILES = 100
NESTING = 100
FACTORS = 100
# Of a number that a rule works out from others.
DIGITS = 1_000
GRID_CELLS = 10_000
# Steps of grounding, and nodes in the ground formulas.
GROUND_SIZE = 500_000
REPORTED_ERRORS = 50

SCENE_CHARACTERS = 2_000_000
SCENE_FACTS = 50_000
FACT_CHARACTERS = 100_000
# Of a value of the sort `text`. Its number must stay within the 4,300 digits that Python will print.
TEXT_CHARACTERS = 700
# A word with several meanings gives an atom for each.
FACT_ATOMS = 10_000
SCENE_ATOMS = 100_000

# For finding rules that contradict each other. Those that it misses pass no product, so little is lost.
LOAD_SECONDS = 3.0
# For all the queries about one scene together.
SOLVER_SECONDS = 20.0
# For one step of a repair, which is advice and not worth a long wait.
REPAIR_SECONDS = 2.0
