"""The volume under the ROC surface, and the mean AUC over three classes or more."""
