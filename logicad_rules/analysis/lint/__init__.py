"""What is suspect in a rule file."""
