"""What an operator sees of a running service: request logs, health and metrics."""
