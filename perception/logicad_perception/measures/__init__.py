"""Detections to facts. Nothing here knows a model."""
