"""The pieces of the analysis pages that other pages show."""

from typing import Any

from django import template

from analyses.models import Study
from analyses.web.analyses.forms.markers import DIRECTIONS
from analyses.web.analyses.history import newest_first
from analyses.web.analyses.questions import offers
from stats_engine.labels import label_text
from stats_engine.spec import as_list

MOST_RECENT = 5

register = template.Library()


@register.inclusion_tag("web/analyses/questions.html", takes_context=True)
def questions(context: template.Context, study: Study) -> dict[str, Any]:
    """Viewers are shown none."""
    everything = offers() if context["may_edit"] else []
    return {
        "study": study,
        "common": [offer for offer in everything if not offer.question.is_specialist],
        "specialist": [offer for offer in everything if offer.question.is_specialist],
    }


@register.inclusion_tag("web/analyses/recent.html")
def recent_analyses(study: Study) -> dict[str, Any]:
    return {"study": study, "analyses": newest_first(study)[:MOST_RECENT]}


@register.filter
def labels(one_or_more: Any) -> str:
    return ", ".join(map(label_text, as_list(one_or_more)))


@register.filter
def direction_in_words(direction: str) -> str:
    return DIRECTIONS[direction].lower()
