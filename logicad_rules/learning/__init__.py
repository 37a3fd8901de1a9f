"""Rules from the measures of good photos."""
