"""Figures, tables and reports to take away."""
