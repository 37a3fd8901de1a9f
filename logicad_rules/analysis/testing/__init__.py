"""A rule file's examples and properties."""
