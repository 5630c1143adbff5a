"""The list of studies, a study's overview, and its markers and reference standards."""
