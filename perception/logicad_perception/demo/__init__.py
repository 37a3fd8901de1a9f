"""An example product, drawn in code: a board with four screws, three fuses and a label."""
