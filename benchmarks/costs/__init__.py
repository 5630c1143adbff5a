"""The analyses whose estimates `benchmarks.estimates` checks. Each module lists `ANALYSES`."""
