"""A study's webhooks, and the log of what was sent to them and by mail."""
