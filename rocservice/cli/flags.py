"""The parts of a spec that can be given as flags."""

import json
from dataclasses import dataclass
from typing import Any

import typer


@dataclass(frozen=True)
class SpecFlags:
    method: str | None
    reference: str | None
    positive: list[str] | None
    negative: list[str] | None
    markers: list[str]
    lower: list[str]
    levels: list[str]
    group: str | None
    test: str | None
    replicates: int | None
    options: list[str]
    seed: int | None

    def over(self, written: dict[str, Any] | None) -> dict[str, Any]:
        """The written spec with the flags laid over it; without one, the flags' own spec."""
        markers = self._markers()
        options = _given(test=self.test, replicates=self.replicates) | {
            name: _json_or_text(value) for name, value in _assignments(self.options, "--option")
        }
        if written is None:
            if not (self.method or (self.reference and markers)):
                raise typer.BadParameter("Give --reference and --marker, or --spec.")
            written = {"method": "compare" if markers[1:] or self.group else "roc"}
        if options and isinstance(written.get("options"), dict):
            options = written["options"] | options
        return written | _given(
            method=self.method,
            reference=_given(column=self.reference, positive=self.positive, negative=self.negative),
            markers=markers,
            columns=_given(group=self.group),
            options=options,
            seed=self.seed,
        )

    def _markers(self) -> list[dict[str, Any]]:
        """A column that only `--lower` or `--levels` names is a marker too."""
        markers: dict[str, dict[str, Any]] = {}

        def marker(column: str) -> dict[str, Any]:
            return markers.setdefault(column.casefold(), {"column": column})

        for column in self.markers:
            marker(column)
        for column in self.lower:
            marker(column)["direction"] = "lower"
        for column, levels in _assignments(self.levels, "--levels"):
            marker(column)["levels"] = levels.split(",")
        return list(markers.values())


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, [], {})}


def _assignments(texts: list[str], flag: str) -> list[list[str]]:
    if faulty := [text for text in texts if "=" not in text]:
        raise typer.BadParameter(f"{faulty[0]!r} is not of the form NAME=VALUE.", param_hint=flag)
    return [text.split("=", 1) for text in texts]


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
