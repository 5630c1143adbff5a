"""Timings beside other programs. `make benchmark` runs them; docs/performance.md explains."""
