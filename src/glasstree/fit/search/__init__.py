"""The thorough search for a tree whose small cuts are good."""
