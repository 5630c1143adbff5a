"""Across versions and years: reruns, differences, archives, and finding an analysis by its id."""
