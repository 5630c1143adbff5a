"""Markers that are abnormal at both ends, and the equality of whole curves."""

TOPIC = "Curves and their comparison"
