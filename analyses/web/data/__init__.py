"""Uploads, dataset versions and recipes."""
