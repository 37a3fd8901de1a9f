"""The rule language: text, to a syntax tree (`parse`), to checked declarations (`resolve`)."""
