"""What an owner says of a source, and what to ask the server for as a result."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from analyses import outbound, schedules
from analyses.importing import check_recipe
from analyses.models import Source, Study
from analyses.pulling.plan import Level, Plan, resource_types
from analyses.services.definitions import recipe_named
from stats_engine import Frozen, InputError
from stats_engine.errors import listed, quoted

MAX_FILTERS = 50
MAX_FILTERS_LENGTH = 2000  # so that they fit in an address, however they are escaped
FHIR_ID = re.compile(r"(?!\.+$)[A-Za-z0-9.-]{1,200}")
FILTER = re.compile(r"(?P<type>[A-Za-z]+)\?[^=&]+=[^&]+(&[^=&]+=[^&]+)*")
SHAPING = re.compile(r"[?&](_(count|elements|include|revinclude|sort|summary|contained))\b")

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]


class SourceDetails(Frozen):
    base_url: Line
    """The server's FHIR base URL. An administrator must have listed its host."""
    client_id: Line = ""
    """As the server has assigned it. It may follow once the key has been registered."""
    level: Level = "group"
    """Export a Group, all patients or the whole system; or search, where there is no Bulk Data."""
    group_id: Line = ""
    """The id of the FHIR Group, at the level "group"."""
    type_filters: Annotated[list[Line], Field(max_length=MAX_FILTERS)] = []
    """Such as "Observation?code=67151-1". Of several for one type, any may match."""
    scope: Line = ""
    """In place of the scopes that follow from the recipe."""
    recipe: dict[str, Any] | Line
    """A FHIR recipe, or the name of one of the study's. Each pull sets its `as_of`."""
    cron: Line = ""
    """When to pull. Left out: only when asked."""
    timezone: Line = "UTC"


def recipe_of(details: Mapping[str, Any], study: Study) -> dict[str, Any]:
    recipe = details["recipe"]
    return recipe_named(recipe, study) if isinstance(recipe, str) else dict(recipe)


def plan_of(details: Mapping[str, Any], study: Study) -> Plan:
    """Asked again at each pull, since a named recipe may have changed."""
    types = resource_types(check_recipe(recipe_of(details, study)))
    for each in details["type_filters"]:
        _check_filter(each, types)
    given = ("base_url", "client_id", "level", "group_id", "type_filters", "scope")
    return Plan(types=types, **{key: details[key] for key in given})


def request_of(source: Source) -> tuple[Plan | None, str]:
    """What a pull would ask for now, or else why it could not."""
    try:
        outbound.check(source.details["base_url"])
        return plan_of(source.details, source.study), ""
    except InputError as error:
        return None, str(error)


def checked(details: SourceDetails, study: Study) -> dict[str, Any]:
    """As they are stored."""
    outbound.check(details.base_url)
    if re.search(r"[?#$\s]", details.base_url):
        raise InputError("The base URL must end before any $export or ?, and hold no space.")
    if details.level == "group" and not FHIR_ID.fullmatch(details.group_id):
        raise InputError("Give the Group's id, which is made of letters, digits, dots and hyphens.")
    if details.level != "group" and details.group_id:
        raise InputError("Only the export of a Group takes a Group id. Choose that, or remove it.")
    if sum(map(len, details.type_filters)) > MAX_FILTERS_LENGTH:
        raise InputError(f"The filters may have {MAX_FILTERS_LENGTH:,} characters in all.")
    schedules.check_zone(details.timezone)
    if details.cron:
        schedules.check_schedule(details.cron, details.timezone)
    stored = details.model_dump(mode="json") | {"base_url": details.base_url.rstrip("/")}
    plan_of(stored, study)
    return stored


def _check_filter(text: str, types: list[str]) -> None:
    parts = FILTER.fullmatch(text)
    if not parts:
        raise InputError(f"The filter {quoted(text)} must be like Observation?code=67151-1.")
    if parts["type"] not in types:
        raise InputError(
            f"The filter {quoted(text)} is for a type that the recipe does not use. It uses"
            f" {listed(types)}."
        )
    if shaping := SHAPING.search(text):
        raise InputError(f"A filter only chooses resources. Leave out {shaping[1]}.")
