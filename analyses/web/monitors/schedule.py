"""When a monitor runs, asked without cron's syntax."""

import calendar
import re
from datetime import time

from django import forms
from django.contrib.humanize.templatetags.humanize import ordinal

from analyses import schedules
from analyses.services.monitors.managing import SHORTEST_INTERVAL
from analyses.web.analyses.forms.part import Entries, LongSelect, Part, Typed
from stats_engine import InputError

PREFIX = "schedule"
REPEATS = {
    "monthly": "Monthly",
    "weekly": "Weekly",
    "daily": "Daily",
    "custom": "Custom",
    "never": "No schedule",
}
# Only the days that every month has. The keys are cron's.
DAYS = {str(day): ordinal(day) for day in range(1, 29)} | {"L": "Last day"}
WEEKDAYS = {str((place + 1) % 7): name for place, name in enumerate(calendar.day_name)}
PLAIN_CRON = re.compile(r"([0-9]{1,2}) ([0-9]{1,2}) (\S+) \* (\S+)")
USUAL = {"repeat": "monthly", "day": "5", "weekday": "1", "at": "06:00"}


class ScheduleForm(Part):
    repeat = forms.ChoiceField(label="Run it", choices=REPEATS, widget=forms.RadioSelect)
    day = forms.ChoiceField(label="Day of the month", choices=DAYS)
    weekday = forms.ChoiceField(label="Day of the week", choices=WEEKDAYS)
    at = forms.TimeField(label="Time", required=False, widget=forms.TimeInput({"type": "time"}))
    cron = forms.CharField(
        label="Cron expression",
        required=False,
        max_length=schedules.LONGEST_CRON,
        help_text="Minute, hour, day, month and weekday. “0 6 5 1,4,7,10 *” is 06:00 on the 5th"
        " of each quarter’s first month.",
    )
    timezone = forms.ChoiceField(
        label="Time zone",
        choices=lambda: [(name, name.replace("_", " ")) for name in schedules.zone_names()],
        widget=LongSelect,
    )

    def __init__(self, typed: Typed) -> None:
        super().__init__(typed, PREFIX)

    def clean(self) -> None:
        if self.errors:
            return
        repeat, zone = self.cleaned_data["repeat"], self.cleaned_data["timezone"]
        if repeat == "custom":
            try:
                schedules.check_schedule(self._cron(), zone, shortest=SHORTEST_INTERVAL)
            except InputError as error:
                self.add_error("cron", str(error))
        elif repeat != "never" and self.cleaned_data["at"] is None:
            self.add_error("at", "Give the time of day, such as 06:00.")

    def read(self) -> dict[str, str]:
        return {"cron": self._cron(), "timezone": self.cleaned_data["timezone"]}

    def _cron(self) -> str:
        given, repeat = self.cleaned_data, self.cleaned_data["repeat"]
        if repeat in ("custom", "never"):
            return given["cron"] if repeat == "custom" else ""
        day = given["day"] if repeat == "monthly" else "*"
        weekday = given["weekday"] if repeat == "weekly" else "*"
        return f"{given['at'].minute} {given['at'].hour} {day} * {weekday}"


def schedule_entries(cron: str | None = None, zone: str = "UTC") -> Entries:
    """Without a cron, those of a new monitor."""
    given = USUAL | {"timezone": zone} | ({} if cron is None else _read_back(cron))
    return {f"{PREFIX}-{name}": [text] for name, text in given.items()}


def _read_back(cron: str) -> dict[str, str]:
    if not cron:
        return {"repeat": "never"}
    if found := PLAIN_CRON.fullmatch(cron):
        minute, hour, day, weekday = found.groups()
        at = {"at": f"{time(int(hour), int(minute)):%H:%M}"}
        if day == weekday == "*":
            return at | {"repeat": "daily"}
        if day in DAYS and weekday == "*":
            return at | {"repeat": "monthly", "day": day}
        if day == "*" and weekday in WEEKDAYS:
            return at | {"repeat": "weekly", "weekday": weekday}
    return {"repeat": "custom", "cron": cron}
