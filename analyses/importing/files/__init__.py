"""Uploads, in every format and archive, to grids of cells."""
