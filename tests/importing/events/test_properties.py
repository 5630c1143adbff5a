"""Random histories, written in each format, against the rules applied one event at a time."""

import json
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from analyses.importing import Upload, read_table
from stats_engine import InputError
from tests.importing.events.exports import KEY, TABLES, uploads, values

ZONE = ZoneInfo("Europe/Berlin")
SUBJECTS = "123"
VALUE_PICKS = ("first", "last", "nearest", "min", "max")
PICKS = (*VALUE_PICKS, "exists", "count", "days_to")


class Event(NamedTuple):
    subject: str
    at: date | datetime
    value: int = 0

    @property
    def span(self):
        """In seconds."""
        if isinstance(self.at, datetime):
            return self.at.timestamp(), self.at.timestamp()
        return midnight(self.at), midnight(self.at + timedelta(1)) - 1

    @property
    def day(self):
        return self.at.date() if isinstance(self.at, datetime) else self.at


def midnight(day):
    return datetime.combine(day, time(), ZONE).timestamp()


days = st.dates(date(2024, 3, 28), date(2024, 4, 3))  # the clocks change on 31 March
moments = st.builds(
    datetime.combine, days, st.builds(time, st.sampled_from([1, 12, 23])), st.just(ZONE)
)
subjects = st.sampled_from(SUBJECTS)
visits = st.lists(st.builds(Event, subjects, moments), min_size=1, max_size=4)
results = st.lists(
    st.builds(Event, subjects, days | moments, st.integers(1, 9)), min_size=1, max_size=15
)
windows = st.one_of(
    st.fixed_dictionaries({"days": st.tuples(st.none() | st.integers(-3, 0), st.integers(0, 3))}),
    st.fixed_dictionaries({"hours": st.tuples(st.integers(-50, 0), st.integers(0, 50))}),
)


def by_definition(visit, results, window, pick):
    start = visit.span[0]
    if "days" in window:
        first, last = window["days"]
        opens = 0 if first is None else midnight(visit.day + timedelta(first))
        closes = midnight(visit.day + timedelta(last + 1)) - 1
    else:
        opens, closes = (start + 3600 * hours for hours in window["hours"])
    own = [each for each in results if each.subject == visit.subject]
    touching = [each for each in own if each.span[0] <= closes and each.span[1] >= opens]
    inside = [each for each in touching if opens <= each.span[0] and each.span[1] <= closes]
    if pick in VALUE_PICKS:
        order = {
            "first": lambda each: (each.span[0], -each.value),
            "last": lambda each: (-each.span[0], -each.value),
            "nearest": lambda each: (abs(each.span[0] - start), each.span[0], -each.value),
            "min": lambda each: each.value,
            "max": lambda each: -each.value,
        }
        return min(inside, key=order[pick]).value if inside else None
    if pick == "exists" and inside:
        return 1
    if touching != inside:
        return None
    if pick == "days_to":
        last_day = datetime.fromtimestamp(closes, ZONE).date()
        return (min((each.day for each in inside), default=last_day) - visit.day).days
    return len(inside)


def as_long_tables(visits, results):
    def written(at):
        return f"{at:%d.%m.%Y %H:%M}" if isinstance(at, datetime) else f"{at:%d.%m.%Y}"

    files = uploads(
        visits=[f"{each.subject},{written(each.at)}" for each in visits],
        labs=[f"{each.subject},{written(each.at)},T,{each.value}" for each in results],
    )
    read = {"date_format": "%d.%m.%Y", "header_row": 1}
    return files, {"tables": TABLES, "subjects": "visits", "read": read}, "visits", "labs"


def as_fhir(visits, results):
    def resource(kind, number, event, **rest):
        subject = {"reference": f"Patient/{event.subject}"}
        return {"resourceType": kind, "id": str(number), "subject": subject, **rest}

    resources = [{"resourceType": "Patient", "id": subject} for subject in SUBJECTS]
    for number, each in enumerate(visits):
        period = {"start": each.at.isoformat()}
        resources.append(resource("Encounter", number, each, status="finished", period=period))
    for number, each in enumerate(results):
        rest = {"effectiveDateTime": each.at.isoformat(), "valueQuantity": {"value": each.value}}
        resources.append(resource("Observation", number, each, status="final", **rest))
    content = "\n".join(map(json.dumps, resources)).encode()
    return [Upload("export.ndjson", content)], {"format": "fhir"}, "Encounter", "Observation"


def as_omop(visits, results):
    def rows(events):
        return "".join(
            f"{e.subject},1,{e.day},{e.at:%Y-%m-%d %H:%M:%S},{e.value}\n" for e in events
        )

    files = {
        "person": "person_id,year_of_birth\n" + "".join(f"{each},1980\n" for each in SUBJECTS),
        "visit_occurrence": "person_id,visit_concept_id,visit_start_date,visit_start_datetime,n\n"
        + rows(visits),
        "measurement": "person_id,measurement_concept_id,measurement_date,measurement_datetime,"
        "value_as_number\n" + rows(results),
    }
    files = [Upload(f"{name}.csv", text.encode()) for name, text in files.items()]
    return files, {"format": "omop"}, "visit_occurrence", "measurement"


def read(written, window):
    files, recipe, visits, results = written
    columns = [{"name": pick, "from": results, "pick": pick, **window} for pick in PICKS]
    index = {"from": visits, "pick": "each"}
    recipe = recipe | {"timezone": ZONE.key, "index": index, "columns": columns}
    return read_table(files, recipe, key=KEY)


@settings(max_examples=20)
@given(visits, results, windows)
def test_every_format_and_row_order_gives_the_table_that_the_rules_define(visits, results, window):
    table = read(as_long_tables(visits, results), window)
    rows = sorted(set(visits), key=lambda visit: (visit.subject, visit.span))
    for pick in PICKS:
        assert values(table, pick) == [by_definition(row, results, window, pick) for row in rows]
    for write in (as_fhir, as_omop):
        assert read(write(visits[::-1], results[::-1]), window).frame.equals(table.frame)


@pytest.mark.parametrize("write", [as_long_tables, as_omop])
@settings(max_examples=30)
@given(place=st.integers(0, 400), length=st.integers(0, 6), junk=st.text('0,:-.\n"<e ', max_size=4))
@example(place=0, length=400, junk="")
def test_a_damaged_export_gives_a_table_or_a_refusal(write, place, length, junk):
    noon = datetime(2024, 3, 29, 12, tzinfo=ZONE)
    events = [Event(subject, noon, 5) for subject in SUBJECTS]
    files, *rest = write(events, events)
    content = files[-1].content
    place %= len(content)
    files[-1] = Upload(files[-1].name, content[:place] + junk.encode() + content[place + length :])
    try:
        assert len(read((files, *rest), {"days": [0, 1]}).frame) == len(SUBJECTS)
    except InputError as error:
        assert "2024" not in str(error)  # noqa: PT017 - either outcome is right
