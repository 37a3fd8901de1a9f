"""Locating the product, and comparing it with the good photos."""
