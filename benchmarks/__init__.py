"""Every figure in docs/benchmarks.md. Run them with `make benchmarks DATA=DIR`."""
