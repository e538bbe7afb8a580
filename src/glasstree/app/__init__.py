"""The command line, with its example data and models."""
