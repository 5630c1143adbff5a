"""Smooth curves, fitted to ratings or measurements."""
