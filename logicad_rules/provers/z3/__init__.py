"""All use of Z3."""
