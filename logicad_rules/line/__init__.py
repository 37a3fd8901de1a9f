"""A production line: the products in force on it, and what feeds it and hears from it."""
