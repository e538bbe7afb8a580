"""Tables larger than memory: one pass to draw a sample, and one to count every row."""
