from typing import Any

from django import forms
from django.conf import settings

from analyses import outbound
from analyses.models import Event
from analyses.services.webhooks import LONGEST_URL

EVENTS = {
    Event.ALERT.value: "A monitor raises an alert",
    Event.ANALYSIS.value: "An analysis succeeds, fails or is cancelled",
}


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=LONGEST_URL,
        widget=forms.TextInput({"autofocus": True, "inputmode": "url", "spellcheck": "false"}),
    )
    events = forms.MultipleChoiceField(
        label="Tell it when",
        choices=EVENTS.items(),
        initial=[Event.ALERT.value],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )

    def __init__(self, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["url"].help_text = (
            "Such as https://hooks.example.org/roc. Its host must be one that this server's"
            " administrator has listed."
            if settings.OUTBOUND_HOSTS
            else "This server's administrator has listed no host yet, so none will be accepted."
        )

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        if "url" in self.changed_data:
            try:
                outbound.check(url)
            except outbound.NotAllowed as refusal:
                raise forms.ValidationError(str(refusal)) from None
        return url


class WebhookChangesForm(WebhookForm):
    enabled = forms.BooleanField(
        label="Switched on",
        required=False,
        help_text="While it is off, events are not kept for it.",
    )
