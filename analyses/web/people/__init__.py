"""Signing in, accounts, groups and their audit trails."""
