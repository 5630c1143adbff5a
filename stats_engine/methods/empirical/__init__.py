"""The empirical ROC curve, and comparisons of it."""
