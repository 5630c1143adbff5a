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
    both: list[str]
    levels: list[str]
    group: str | None
    cluster: str | None
    independent: bool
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
            alone, compared = ("groc", "compare_groc") if self.both else ("roc", "compare")
            written = {"method": compared if markers[1:] or self.group else alone}
        reference = _given(column=self.reference, positive=self.positive, negative=self.negative)
        if isinstance(bare := written.get("reference"), str) and reference:
            reference = {"column": bare} | reference
        return written | _given(
            method=self.method,
            reference=_merged(written.get("reference"), reference),
            markers=markers,
            columns=_merged(written.get("columns"), self._columns()),
            options=_merged(written.get("options"), options),
            seed=self.seed,
        )

    def _columns(self) -> dict[str, Any]:
        if self.cluster and self.independent:
            raise typer.BadParameter("Give --cluster or --independent, not both.")
        roles = _given(group=self.group, cluster=self.cluster)
        return roles | {"cluster": None} if self.independent else roles

    def _markers(self) -> list[dict[str, Any]]:
        """In the order of `--marker`, on which one-sided questions depend."""
        markers = [{"column": column} for column in self.markers]

        def named(column: str, flag: str) -> dict[str, Any]:
            if column not in self.markers:
                raise typer.BadParameter(f"Also give {column!r} as a --marker.", param_hint=flag)
            return markers[self.markers.index(column)]

        for direction, columns in (("lower", self.lower), ("both", self.both)):
            for column in columns:
                named(column, f"--{direction}")["direction"] = direction
        for column, levels in _assignments(self.levels, "--levels"):
            named(column, "--levels")["levels"] = levels.split(",")
        return markers


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, [], {})}


def _merged(written: object, flags: dict[str, Any]) -> dict[str, Any]:
    return written | flags if isinstance(written, dict) else flags


def _assignments(texts: list[str], flag: str) -> list[list[str]]:
    if faulty := [text for text in texts if "=" not in text]:
        raise typer.BadParameter(f"{faulty[0]!r} is not of the form NAME=VALUE.", param_hint=flag)
    return [text.split("=", 1) for text in texts]


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
