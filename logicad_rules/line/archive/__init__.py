"""Every result of a line, with its photo and with the rules that judged it."""
