"""`drift`: each period against a baseline, under one budget of false alarms."""
