"""Frames and files in; batches of typed columns out."""
