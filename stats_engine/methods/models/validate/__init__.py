"""Whether the risks of a model that was fitted elsewhere are right, and worth acting on."""
