"""What is asked beside the files: where they go, and by which recipe."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import QueryDict

from analyses.models import Dataset, Study, User
from analyses.services.beginnings import groups_to_work_in


class Destination(forms.Form):
    """A question with only one answer is left out."""

    use_required_attribute = False

    def __init__(self, user: User, study: Study | None, data: QueryDict | None = None) -> None:
        super().__init__(data, label_suffix="")
        self._recipes: dict[str, dict[str, Any]] = {}
        if study is None:
            self._ask_group(user)
            return
        newest = study.datasets.versions().only("study", "version", "recipe", "status").first()
        if newest and newest.status == newest.Status.READY:
            adding = f"Further rows, to add to version {newest.version}"
            self.fields["mode"] = forms.ChoiceField(
                label="The files hold",
                choices=[("whole", "The whole table, as a new version"), ("append", adding)],
                initial="whole",
                widget=forms.RadioSelect,
                required=False,
            )
        if "draft" not in self.data:  # which has taken the place of the recipe that was chosen
            self._ask_recipe(study, newest)

    def _ask_group(self, user: User) -> None:
        groups = groups_to_work_in(user).order_by("name")
        if len(groups) > 1 or self.data.get("group"):
            self.fields["group"] = forms.TypedChoiceField(
                label="Group that will share it",
                choices=[("", "Choose a group"), *((group.pk, group.name) for group in groups)],
                coerce=UUID,
                empty_value=None,
                required=False,
            )

    def _ask_recipe(self, study: Study, newest: Dataset | None) -> None:
        offered = {
            str(recipe.pk): (recipe.name, recipe.meaning)
            for recipe in study.recipe_set.order_by("name")
        }
        if newest and newest.recipe:
            offered[str(newest.pk)] = (f"As version {newest.version} was read", newest.recipe)
        self._recipes = {key: recipe for key, (_, recipe) in offered.items()}
        if offered or self.data.get("recipe"):  # one that has gone is refused, and not ignored
            options = [(key, name) for key, (name, _) in offered.items()]
            self.fields["recipe"] = forms.ChoiceField(
                label="Recipe",
                choices=[("", "None: work it out from the file"), *options],
                required=False,
                widget=forms.Select({"data-starts-again": True}),
            )

    @property
    def group(self) -> UUID | None:
        return self.cleaned_data.get("group")

    @property
    def append(self) -> bool:
        return self.data.get("mode") == "append"

    @property
    def recipe(self) -> dict[str, Any]:
        return self._recipes.get(self.cleaned_data.get("recipe", ""), {})
