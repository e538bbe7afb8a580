"""Rules, their conditions, words and tally, and the tree they are cut from. No model, no I/O."""
