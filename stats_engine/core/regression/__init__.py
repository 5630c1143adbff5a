"""Regressions that are fitted again in every replicate or fold, many replicates at a time."""
