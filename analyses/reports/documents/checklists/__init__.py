"""Reporting guidelines. The numbers are the statements' own, and the wording is ours."""

from typing import Literal

from analyses.reports.documents.checklists.items import Checklist
from analyses.reports.documents.checklists.stard import STARD
from analyses.reports.documents.checklists.tripod import TRIPOD

ChecklistName = Literal["stard", "tripod"]

CHECKLISTS: dict[ChecklistName, Checklist] = {"stard": STARD, "tripod": TRIPOD}
