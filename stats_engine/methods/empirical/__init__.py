"""The empirical ROC curve, and comparisons of it."""

TOPIC = "Curves and their comparison"
