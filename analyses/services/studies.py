from uuid import UUID

from analyses.models import Receipt, ResearchGroup, Role, Study, User, writing
from analyses.services import audit
from analyses.services.errors import Missing
from analyses.services.receipts import keep
from analyses.services.roles import require_all_studies, require_role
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
    require_all_studies(actor)
    group = ResearchGroup.objects.visible_to(actor).filter(pk=details.group).first()
    if group is None:
        raise Missing(f"You are in no group with the id {details.group}.")
    require_role(actor, group.pk, Role.ANALYST)
    study = group.studies.create(
        name=details.name, description=details.description, created_by=actor
    )
    audit.record(actor, "study.created", study)
    keep(receipt, study)
    return study


@writing()
def edit_study(*, actor: User, study: Study, changes: StudyChanges) -> None:
    require_role(actor, study.group_id, Role.ANALYST)
    same = Study.objects.filter(pk=study.pk)
    before = same.select_for_update(no_key=True).get()
    given = changes.model_dump(exclude_none=True)
    if changed := [key for key, value in given.items() if getattr(before, key) != value]:
        same.update(**given)
        audit.record(actor, "study.edited", same.get(), changed=changed)
