"""The parts of a spec that can be given as flags."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from stats_engine import Method

TELLING_KEYS = {"ordinal": "levels", "survival": "time"}


@dataclass(frozen=True)
class SpecFlags:
    method: str | None
    reference: str | None
    positive: list[str] | None
    negative: list[str] | None
    kind: str | None
    time: str | None
    markers: list[str]
    panels: list[dict[str, Any]]
    patterns: list[str]
    exclude: list[str]
    lower: list[str]
    both: list[str]
    levels: list[str]
    group: str | None
    cluster: str | None
    independent: bool
    columns: list[str]
    test: str | None
    replicates: int | None
    options: list[str]
    seed: int | None

    def over(self, written: dict[str, Any] | None) -> dict[str, Any]:
        """The written spec with the flags laid over it; without one, the flags' own spec."""
        markers, orders = self._markers(), dict(_assignments(self.levels, "--levels"))
        options = _given(test=self.test, replicates=self.replicates) | {
            name: _json_or_text(value) for name, value in _assignments(self.options, "--option")
        }
        if written is None:
            if not (self.method or (self.reference and markers)):
                raise typer.BadParameter("Give --reference and --marker, or --spec.")
            alone, compared = ("groc", "compare_groc") if self.both else ("roc", "compare")
            is_comparison = (markers[1:] or self.group) and not self.patterns
            written = {"method": compared if is_comparison else alone}
        method = _registered(self.method or written.get("method"))
        reference = self._reference(written.get("reference"), orders, method)
        for column, levels in orders.items():
            if column != reference.get("column"):
                _named(markers, column, "--levels")["levels"] = levels.split(",")
        return written | _given(
            method=self.method,
            reference=reference,
            markers=markers,
            columns=_merged(written.get("columns"), self._columns(method)),
            options=_merged(written.get("options"), options),
            seed=self.seed,
        )

    def _reference(
        self, written: object, orders: dict[str, str], method: "Method | None"
    ) -> dict[str, Any]:
        flags = _given(
            column=self.reference,
            kind=self.kind,
            positive=self.positive,
            negative=self.negative,
            time=self.time,
        )
        reference = _merged({"column": written} if isinstance(written, str) else written, flags)
        if isinstance(column := reference.get("column"), str) and column in orders:
            reference["levels"] = orders[column].split(",")
            flags["levels"] = reference["levels"]
        return {"kind": _implied_kind(reference, method)} | reference if flags else reference

    def _columns(self, method: "Method | None") -> dict[str, Any]:
        named = {
            role: [name] for role, name in _given(group=self.group, cluster=self.cluster).items()
        }
        for role, column in _assignments(self.columns, "--column"):
            named.setdefault(role, []).append(column)
        if "cluster" in named and self.independent:
            raise typer.BadParameter("Give --cluster or --independent, not both.")
        roles: dict[str, Any] = {
            role: names if names[1:] or _takes_many(method, role) else names[0]
            for role, names in named.items()
        }
        return roles | {"cluster": None} if self.independent else roles

    def _markers(self) -> list[dict[str, Any]]:
        """In the order of `--marker`, on which one-sided questions depend."""
        if self.exclude and not self.patterns:
            raise typer.BadParameter("It needs a --pattern.", param_hint="--exclude")
        markers = [{"column": column} for column in self.markers] + self.panels
        markers += [{"pattern": pattern, "exclude": self.exclude} for pattern in self.patterns]
        for direction, columns in (("lower", self.lower), ("both", self.both)):
            for column in columns:
                _named(markers, column, f"--{direction}")["direction"] = direction
        return markers


def _named(markers: list[dict[str, Any]], column: str, flag: str) -> dict[str, Any]:
    for marker in markers:
        if column in (marker.get("column"), marker.get("pattern")):
            return marker
    raise typer.BadParameter(f"Also give {column!r} as a --marker.", param_hint=flag)


def _registered(name: object) -> "Method | None":
    """None for an unknown method, which the engine refuses in its own words."""
    from stats_engine import METHODS

    return METHODS.get(str(name))


def _implied_kind(reference: dict[str, Any], method: "Method | None") -> str:
    """By a key that only one kind takes, or else the first that the method reads without it."""
    for kind, key in TELLING_KEYS.items():
        if reference.get(key):
            return kind
    kinds = method.data.reference_kinds if method else ()
    return min(kinds, key=TELLING_KEYS.__contains__, default="binary")


def _takes_many(method: "Method | None", role: str) -> bool:
    wording = method.asking.wording(role) if method else None
    return bool(wording and wording.many)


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
