"""What people say of an analysis, when they ask for it and afterwards."""

from django import forms

from analyses.models import Analysis, Purpose
from analyses.models.base import NAME_LENGTH
from analyses.services.analyses import AnalysisDetails
from analyses.web.analyses.forms.part import Entries, Part

LONGEST_NOTES = 10_000
PURPOSES = {
    Purpose.EXPLORATORY: "Exploratory: thought of along the way",
    Purpose.PLANNED: "Planned: in the protocol before anybody saw the data",
}


class DetailsForm(Part):
    title = forms.CharField(
        required=False,
        max_length=NAME_LENGTH,
        help_text="Without one, it is named after its method and markers.",
    )
    notes = forms.CharField(
        required=False, max_length=LONGEST_NOTES, widget=forms.Textarea({"rows": 2})
    )
    purpose = forms.ChoiceField(choices=PURPOSES, widget=forms.RadioSelect)

    def read(self) -> AnalysisDetails:
        notes = self.cleaned_data["notes"].replace("\r\n", "\n")  # as browsers send line breaks
        return AnalysisDetails.model_validate(self.cleaned_data | {"notes": notes})


def detail_entries(analysis: Analysis) -> Entries:
    return {name: [getattr(analysis, name)] for name in DetailsForm.base_fields}
