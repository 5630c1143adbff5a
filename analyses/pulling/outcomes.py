"""What OperationOutcomes say, as counts of codes. Their free text can hold patient data."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

SEVERITIES = ("fatal", "error", "warning", "information")
TRANSIENT = (
    "transient",
    "lock-error",
    "no-store",
    "exception",
    "timeout",
    "incomplete",
    "throttled",
)
"""The branch "transient" of FHIR's IssueType."""
CODES = (
    *("invalid", "structure", "required", "value", "invariant"),
    *("security", "login", "unknown", "expired", "forbidden", "suppressed"),
    *("processing", "not-supported", "duplicate", "multiple-matches", "not-found", "deleted"),
    *("too-long", "code-invalid", "extension", "too-costly", "business-rule", "conflict"),
    *TRANSIENT,
    "informational",
)
OTHER = "other"


class Issue(NamedTuple):
    severity: str
    code: str

    @property
    def means_missing_data(self) -> bool:
        return self.severity in ("fatal", "error") or self.code in (*TRANSIENT, "too-costly")


UNREADABLE = Issue("error", OTHER)
INCOMPLETE = Issue("error", "incomplete")


class _Issue(msgspec.Struct):
    severity: str = ""
    code: str = ""


class _Outcome(msgspec.Struct):
    issue: list[_Issue]


def issues_in(outcome: bytes | msgspec.Raw) -> list[Issue]:
    """What cannot be understood counts as an error."""
    try:
        issues = msgspec.json.decode(outcome, type=_Outcome).issue
    except (ValueError, RecursionError):
        return [UNREADABLE]
    return [
        Issue(
            issue.severity if issue.severity in SEVERITIES else "error",
            issue.code if issue.code in CODES else OTHER,
        )
        for issue in issues
    ]


class IssueCount(msgspec.Struct):
    severity: str
    code: str
    count: int


def tally(earlier: Iterable[IssueCount], more: Counter[Issue]) -> list[IssueCount]:
    """The gravest first."""
    counts = Counter({Issue(each.severity, each.code): each.count for each in earlier}) + more
    in_order = sorted(counts, key=lambda issue: (SEVERITIES.index(issue.severity), issue.code))
    return [IssueCount(*issue, counts[issue]) for issue in in_order]
