"""From labelled rows to a tree: binning, growing and search. The Numba kernels live here."""
