"""Counts of the subjects who lie beyond a given one in two orders at once."""
