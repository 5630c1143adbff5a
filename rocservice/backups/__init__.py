"""A whole installation in one file, which fits SQLite and PostgreSQL alike.

No model is named here. The archive records which migrations its database had, and those give the
tables, both when it is written and when a later release reads it.
"""

from rocservice.backups.restoring import restore
from rocservice.backups.saving import save

__all__ = ["restore", "save"]
