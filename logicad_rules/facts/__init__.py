"""Σ0: a scene's text, to statements (`statements`), to facts (`combining`), with their defaults (`scene`)."""
