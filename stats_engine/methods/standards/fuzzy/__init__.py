"""ROC analysis against a degree of membership."""
