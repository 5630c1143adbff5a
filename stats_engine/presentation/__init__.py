"""A result as words, tables and charts, for the terminal, pages and reports alike."""
