"""Monitors: making one, its history at a glance, and what people decide of it."""
