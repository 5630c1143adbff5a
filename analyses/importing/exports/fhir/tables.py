"""The ready-made tables of a FHIR export."""

from dataclasses import dataclass

from analyses.importing.exports.fhir import resources


@dataclass(frozen=True)
class Definition:
    resource: type[resources.Clinical]
    time: str
    """What messages call its time."""
    status: str | None = None
    """What `where` calls its status."""
    is_usual: str = "true"
    """In SQL, whether a status counts when the recipe lists none."""


IS_RELEASED = "status IN ('final', 'amended', 'corrected')"

TABLES = {
    "Patient": Definition(resources.Patient, "birthDate"),
    "Death": Definition(resources.Patient, "deceasedDateTime"),
    "Observation": Definition(resources.Observation, "effective[x]", "status", IS_RELEASED),
    "Condition": Definition(
        resources.Condition,
        "onset[x] or recordedDate",
        "verificationStatus",
        "status IS NULL OR status = 'confirmed'",
    ),
    "Encounter": Definition(
        resources.Encounter,
        "period.start",
        "status",
        "status IS NULL OR status NOT IN ('planned', 'cancelled')",
    ),
    "Procedure": Definition(resources.Procedure, "performed[x]", "status", "status = 'completed'"),
    "RiskAssessment": Definition(
        resources.RiskAssessment, "occurrenceDateTime", "status", IS_RELEASED
    ),
}
