"""A recipe as a form: the settings of a file, and the builder for exports of events."""
