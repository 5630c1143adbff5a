"""The parts of a report. Each writes itself into a draft, and notes which topics it covered."""
