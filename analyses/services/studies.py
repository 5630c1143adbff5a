from uuid import UUID

from analyses.models import Receipt, ResearchGroup, Role, Study, User, writing
from analyses.services.errors import Missing
from analyses.services.groups import require_role
from analyses.services.receipts import keep
from analyses.services.text import Description, Name
from stats_engine import Frozen


class NewStudy(Frozen):
    group: UUID
    name: Name
    description: Description = ""


class StudyChanges(Frozen):
    name: Name | None = None
    description: Description | None = None


@writing()
def create_study(*, actor: User, details: NewStudy, receipt: Receipt | None = None) -> Study:
    group = ResearchGroup.objects.visible_to(actor).filter(pk=details.group).first()
    if group is None:
        raise Missing(f"You are in no group with the id {details.group}.")
    require_role(actor, group.pk, Role.ANALYST)
    study = group.studies.create(
        name=details.name, description=details.description, created_by=actor
    )
    keep(receipt, study)
    return study


@writing()
def edit_study(*, actor: User, study: Study, changes: StudyChanges) -> None:
    require_role(actor, study.group_id, Role.ANALYST)
    Study.objects.filter(pk=study.pk).update(**changes.model_dump(exclude_none=True))
