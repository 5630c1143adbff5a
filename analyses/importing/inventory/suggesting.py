"""Roles that columns' names suggest. An inventory shows them; an import never relies on them."""

import re
from collections.abc import Sequence

# For each role, patterns for a whole name without its punctuation, the likeliest first.
NAMES = {
    "subject": (
        r"(subject|patient|person|participant|record|pat|pt)(id|no|nr|number)|usubjid|mrn",
        r"subject|patient|pid|id",
    ),
    "time": (
        r"(chart|collect(ed|ion)?|specimen|sample|draw|admit|admission|start)(at|date|time)+",
        r"collected|drawn|sampled|admitted|onset|lbdtc",
        r"(?!.*(birth|update|store|end|disch)).*(date|time|datum|timestamp)",
    ),
    "code": (
        r"itemid|loinc(code)?|icd[0-9]*(code)?|lbtestcd|(test|lab|dx|diagnosis)?code",
        r"test(id|name)?|analyte|component|parameter|event",
    ),
    "value": (r"(test|lab)?(result|value)(value)?|lborres|wert", r"valuenum"),
    "unit": (r"(result|value)?(units?|uom)|lborresu|einheit",),
    "comparator": (r"comparator|operator",),
}


def suggest_roles(header: Sequence[str]) -> dict[str, str]:
    """Empty unless the file looks like events: a subject, with a time or a code."""
    bare = {name: re.sub(r"[\W_]", "", name.casefold()) for name in header}
    roles = {}
    for role, patterns in NAMES.items():
        fitting = (name for each in patterns for name in header if re.fullmatch(each, bare[name]))
        if name := next(fitting, None):
            roles[role] = name
    return roles if "subject" in roles and roles.keys() & {"time", "code"} else {}
