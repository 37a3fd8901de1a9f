"""Perception and the engine, joined: the `Inspector`, its inputs, and batches of them."""
