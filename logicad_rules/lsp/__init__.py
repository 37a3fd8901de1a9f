"""The language server: the protocol around `analysis.editing`."""
