"""Facts from a vision-language model."""
