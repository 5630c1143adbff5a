"""The pieces of the analysis pages that other pages show."""

from typing import Any

from django import template

from analyses.models import Study
from analyses.web.analyses.forms.markers import DIRECTIONS
from analyses.web.analyses.history import newest_first
from analyses.web.analyses.questions import Offer, by_topic, offers
from stats_engine import METHODS
from stats_engine.asking import Wording
from stats_engine.labels import label_text
from stats_engine.spec import as_list

MOST_RECENT = 5

register = template.Library()


@register.inclusion_tag("web/analyses/questions.html", takes_context=True)
def questions(context: template.Context, study: Study) -> dict[str, Any]:
    """Viewers are shown none."""
    return questions_among(study, offers() if context["may_edit"] else [], "ask")


@register.inclusion_tag("web/analyses/questions.html")
def questions_among(study: Study, among: list[Offer], view: str) -> dict[str, Any]:
    """Each leads to the page named `view`."""
    return {
        "study": study,
        "view": view,
        "common": [offer for offer in among if not offer.question.is_specialist],
        "topics": by_topic(among).items(),
    }


@register.inclusion_tag("web/analyses/recent.html")
def recent_analyses(study: Study) -> dict[str, Any]:
    return {"study": study, "analyses": newest_first(study)[:MOST_RECENT]}


@register.filter
def labels(one_or_more: Any) -> str:
    return ", ".join(map(label_text, as_list(one_or_more)))


@register.filter
def roles_in_words(spec: dict[str, Any]) -> list[tuple[str, Any]]:
    """Each with its columns, but for the clusters, which a page explains."""
    asking = METHODS[spec["method"]].asking
    return [
        ((asking.wording(role) or Wording(role)).label, columns)
        for role, columns in spec.get("columns", {}).items()
        if columns and role != "cluster"
    ]


@register.filter
def direction_in_words(direction: str) -> str:
    return DIRECTIONS[direction].lower()
