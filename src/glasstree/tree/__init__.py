"""The finished tree as flat arrays: routing, cuts, rules and counts. No model, no I/O."""
