"""Loaded rules, and what they make of facts: the verdict, its explanation, the repair and the margins."""
