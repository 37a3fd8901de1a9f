"""Facts from a vision-language model. Every `check` imports `settings`, so nothing is imported here."""
