"""Smooth curves, fitted to ratings or measurements."""

TOPIC = "Curves and their comparison"
