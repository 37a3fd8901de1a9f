"""The bundled rule sets."""
