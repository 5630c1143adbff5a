"""The form of a question, generated from its method's declaration."""
