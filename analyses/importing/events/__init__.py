"""From tables of events to one row for each subject or encounter, whatever the format."""
