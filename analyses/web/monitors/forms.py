"""The form that makes a monitor, and the short ones that change it."""

from typing import Any

from django import forms

from analyses.models import Monitor, MonitorRun, Plan, Study, User
from analyses.models.base import NAME_LENGTH
from analyses.services.monitors.managing import NewMonitor
from analyses.services.monitors.periods import Period
from analyses.services.monitors.plans import LONGEST_WAIT
from analyses.services.monitors.profiles import Profile
from analyses.web.analyses.forms.part import Entries, Part, Setting, Typed
from analyses.web.analyses.forms.spec import SpecForm
from analyses.web.analyses.questions import Offer
from analyses.web.monitors.schedule import ScheduleForm, schedule_entries
from stats_engine import Method, validated

LONGEST_DESCRIPTION = 10_000
LONGEST_REASON = 2000
LONGEST_NOTE = 500
MATURITY = "mature_until"
TICKED = ["on"]


class SettingsForm(Part):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="It heads each alert that is sent.")
    description = forms.CharField(
        required=False, max_length=LONGEST_DESCRIPTION, widget=forms.Textarea({"rows": 2})
    )
    on_new_data = forms.BooleanField(
        label="Run it whenever a new version of the data arrives", required=False
    )
    expects_data = forms.BooleanField(
        label="Raise an alert if no new data have come by a scheduled time", required=False
    )
    recipients = forms.MultipleChoiceField(
        label="Who is sent its alerts by email", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, typed: Typed, study: Study, *, reads_data: bool) -> None:
        super().__init__(typed)
        people = User.objects.filter(
            memberships__group=study.group_id, is_active=True, is_service=False
        )
        recipients = self.fields["recipients"]
        assert isinstance(recipients, forms.ChoiceField)  # noqa: S101 - as declared
        recipients.choices = [
            (each.username, each.username if each.email else f"{each.username} (no address)")
            for each in people.order_by("username")
        ]
        if not reads_data:
            del self.fields["on_new_data"], self.fields["expects_data"]

    def read(self) -> dict[str, Any]:
        description = self.cleaned_data["description"].replace("\r\n", "\n")
        return self.cleaned_data | {"description": description}


class WaitForm(forms.Form):
    """How long after its end a period can be judged."""

    use_required_attribute = False

    outcome_days = forms.IntegerField(
        label="Outcome window, in days",
        required=False,
        min_value=0,
        max_value=LONGEST_WAIT,
        help_text="From a patient’s index date until the outcome is known. Left blank, it is the"
        " outcome’s window in the import recipe, or 0 if that has none.",
    )
    lag_days = forms.IntegerField(
        label="Reporting lag, in days",
        min_value=0,
        max_value=LONGEST_WAIT,
        help_text="From then until the exports can be trusted to hold it.",
    )


class WaitPart(Part, WaitForm):
    pass


class MonitorForm(SpecForm):
    settled = (MATURITY,)

    def __init__(self, typed: Typed, study: Study, offer: Offer, setting: Setting | None) -> None:
        super().__init__(typed, offer, setting)
        self.settings = SettingsForm(typed, study, reads_data=setting is not None)
        self.schedule = ScheduleForm(typed)
        self.wait = WaitPart(typed) if judges_periods(offer.method) else None

    @property
    def parts(self) -> list[Part]:
        own = [self.wait, self.schedule, self.settings]
        return [*super().parts, *(part for part in own if part is not None)]

    def read(self) -> NewMonitor | None:
        """None if there are faults, all of which are then on their fields."""
        spec = self.read_spec()
        if spec is None:
            return None
        days = self.wait.cleaned_data if self.wait else {}
        given = {"spec": spec, **self.settings.read(), **self.schedule.read(), **days}
        return validated(NewMonitor, given)


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=LONGEST_REASON, widget=forms.Textarea({"rows": 3}))

    def __init__(self, data: Any, asked: str, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["reason"].help_text = f"{asked} Leave out patients’ details."


class BaselineForm(ReasonForm, WaitForm):
    def __init__(self, data: Any, plan: Plan) -> None:
        initial = {
            "baseline_until": plan.spec["options"]["baseline_until"],
            "outcome_days": plan.outcome_days,
            "lag_days": plan.lag_days,
        }
        super().__init__(
            data, "Such as a new assay, or a score that was refitted.", initial=initial
        )
        parts = _newest_profile(plan).parts
        self.fields["baseline_until"] = forms.ChoiceField(
            label="Last period of the baseline",
            choices={
                label: f"{label} ({part.n_rows:,} rows)"
                for label, part in parts.items()
                if part.is_mature or label == initial["baseline_until"]
            },
            help_text="The baseline is all periods up to this one whose outcomes are complete.",
        )
        self.fields[
            "outcome_days"
        ].help_text = "From a patient’s index date until the outcome is known."
        self.order_fields(["baseline_until", "outcome_days", "lag_days", "reason"])


class NoteForm(forms.Form):
    def __init__(self, data: Any, plan: Plan) -> None:
        super().__init__(data)
        self.fields["period"] = forms.ChoiceField(choices=[(p, p) for p in _periods_to_note(plan)])
        self.fields["text"] = forms.CharField(
            label="Note",
            max_length=LONGEST_NOTE,
            help_text="Such as “assay changed”. Leave out patients’ details.",
        )


def _periods_to_note(plan: Plan) -> list[str]:
    """Newest first, from one that the data have yet to reach."""
    known = list(_newest_profile(plan).parts)
    last = Period.named(known[-1]) if known else None
    return [*([str(last.following)] if last else []), *reversed(known)]


def _newest_profile(plan: Plan) -> Profile:
    done = plan.monitor.runs.filter(state=MonitorRun.State.DONE, plan=plan).order_by("-number")
    return Profile.model_validate(done.values_list("profile", flat=True).first() or plan.profile)


def judges_periods(method: Method) -> bool:
    return MATURITY in method.options.model_fields


def first_settings(user: User, name: str = "") -> Entries:
    given = {"name": [name], "recipients": [user.username], "lag_days": ["0"]}
    return given | {"expects_data": TICKED} | schedule_entries()


def settings_entries(monitor: Monitor) -> Entries:
    return schedule_entries(monitor.cron, monitor.timezone) | {
        "name": [monitor.name],
        "description": [monitor.description],
        "recipients": [each.username for each in monitor.current_recipients()],
        **{name: TICKED for name in ("on_new_data", "expects_data") if getattr(monitor, name)},
    }
