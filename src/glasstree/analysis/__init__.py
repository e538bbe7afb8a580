"""A validator's questions: what the rules miss, why this row, what recurs, what changed."""
