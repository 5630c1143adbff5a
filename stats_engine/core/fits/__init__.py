"""Smooth ROC curves with two parameters, and their fit to ordered categories."""
