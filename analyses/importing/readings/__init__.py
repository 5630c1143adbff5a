"""A reader study's ratings, from columns, sheets or files to a row for each reading."""
