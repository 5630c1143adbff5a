"""The REST door. Views find a row, validate a body, and call a service."""
