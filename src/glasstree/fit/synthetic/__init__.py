"""Rows that are made up to put to the model."""
