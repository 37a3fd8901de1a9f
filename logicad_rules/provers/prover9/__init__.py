"""Prover9's input, and the program as a prover."""
