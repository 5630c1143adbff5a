"""The questions that the registered methods answer."""

from collections.abc import Iterable
from dataclasses import dataclass

from analyses.services.errors import Missing
from stats_engine import METHODS, Method, Spec
from stats_engine.asking import Question


@dataclass(frozen=True)
class Offer:
    method: Method
    question: Question

    @property
    def reads_data(self) -> bool:
        return self.method.reads_data and not self.question.without_data


def offers() -> list[Offer]:
    """The commonest first."""
    everything = (Offer(m, question) for m in METHODS.values() for question in m.asking.questions)
    return sorted(everything, key=lambda offer: offer.question.rank)


def by_topic(among: Iterable[Offer]) -> dict[str, list[Offer]]:
    """The specialists' questions. Topics come in the order of their first."""
    topics: dict[str, list[Offer]] = {}
    for offer in among:
        if offer.question.is_specialist:
            topics.setdefault(METHODS.topic(offer.method.name), []).append(offer)
    return topics


def find_offer(method_name: str, key: str | None) -> Offer:
    """With no key, the method's commonest question."""
    for offer in offers():
        if offer.method.name == method_name and key in (None, offer.question.key):
            return offer
    raise Missing("There is no such question.")


def offer_behind(spec: Spec) -> Offer:
    """The most particular of its method's questions that a spec fits."""

    def fits(question: Question) -> bool:
        has_roles = all(spec.columns.get(role) for role in question.roles)
        has_presets = question.presets.items() <= spec.options.items()
        is_alike_in_data = Offer(method, question).reads_data == method.reads_data_for(spec)
        is_alike_in_markers = question.by_pattern == bool(spec.patterns)
        return has_roles and has_presets and is_alike_in_data and is_alike_in_markers

    method = METHODS[spec.method]
    fitting = [question for question in method.asking.questions if fits(question)]
    most_particular = max(
        fitting, key=lambda each: len(each.roles) + len(each.presets), default=None
    )
    return Offer(method, most_particular or method.asking.questions[0])
