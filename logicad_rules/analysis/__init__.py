"""What can be proved of a rule file before it meets a product: its tests, its lint and its differences."""
