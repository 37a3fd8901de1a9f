"""Perception: photos to facts. It reports what it sees and never judges."""
