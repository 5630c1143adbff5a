"""Keeping the panel that an analysis fitted as one of the study's markers."""

from uuid import UUID

import stats_engine
from analyses.models import Analysis, Marker, Receipt, Role, Status, User
from analyses.services.definitions import Naming, define, refuse_column_name
from analyses.services.errors import Conflict
from analyses.services.roles import require_role


class FittedPanel(Naming):
    """Saves the panel that an analysis fitted, with its coefficients frozen."""

    analysis: UUID


def panel_of(*, actor: User, analysis: Analysis) -> stats_engine.Panel:
    """For somebody who is about to save it."""
    require_role(actor, analysis.study.group_id, Role.ANALYST)
    if analysis.status != Status.SUCCEEDED:
        raise Conflict(f"There is no panel to save: this analysis is {analysis.status}.")
    answer = analysis.read_answer()
    if "fitted_to" not in answer["provenance"]:
        raise Conflict("There is no panel to save: this analysis fitted none.")
    return stats_engine.fitted_panel(answer)


def save_panel(
    *, actor: User, analysis: Analysis, naming: Naming, receipt: Receipt | None = None
) -> Marker:
    panel = panel_of(actor=actor, analysis=analysis)
    refuse_column_name(naming.name, analysis.dataset)
    details = {
        "name": naming.name,
        "description": naming.description,
        "panel": panel.model_dump(mode="json"),
    }
    return define(
        Marker,
        actor=actor,
        study=analysis.study,
        details=details,
        receipt=receipt,
        panel_of=str(analysis.pk),
    )
