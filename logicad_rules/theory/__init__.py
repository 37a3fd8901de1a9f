"""The rules as ground formulas over entries, with no names, quantifiers or undefined values left."""
