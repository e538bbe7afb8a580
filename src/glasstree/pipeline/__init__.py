"""The steps in order: split the rows, ask the model, fit the tree, count."""
