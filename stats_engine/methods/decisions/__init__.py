"""From a marker to a decision: cutoffs, their accuracy, likelihood ratios and study size."""

TOPIC = "Decisions and study size"
