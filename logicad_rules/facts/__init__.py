"""Σ0: a scene's text, to statements (`statements`), to facts completed with their defaults (`scene`)."""
