"""Whether two rule files pass the same products."""
