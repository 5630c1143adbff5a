"""The trail of who did and downloaded what."""

from typing import Any

from analyses.models import AuditEntry, Owned, ResearchGroup, Study, User, writing
from analyses.models.base import NAME_LENGTH


@writing()
def record(actor: User, action: str, target: Owned, /, **details: Any) -> None:
    """Call it in the transaction that does the deed. `details` never hold a patient's value."""
    place: Any = target if isinstance(target, Study) else getattr(target, "study", target)
    AuditEntry.objects.create(
        created_by=actor,
        group_id=place.pk if isinstance(place, ResearchGroup) else place.group_id,
        study=place if isinstance(place, Study) else None,
        action=action,
        target_id=target.pk,
        target_name=str(target)[:NAME_LENGTH],
        details=details,
    )
