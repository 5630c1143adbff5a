"""The registry as tables, for the command line's help and the manual."""

import json
from typing import Any

from stats_engine.presentation.model import Table
from stats_engine.registry import METHODS, Method

BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def methods_table() -> Table:
    rows = [[method.name, method.summary] for method in METHODS.values()]
    return Table(title="Methods", columns=["Method", "Answers"], rows=rows)


def options_table(method: Method) -> Table:
    rows = [
        [name, _values(field), _default(field), " ".join(field["description"].split())]
        for name, field in method.options.model_json_schema()["properties"].items()
    ]
    columns = ["Option", "Values", "Default", "Meaning"]
    return Table(title=f"Options of {method.name}", columns=columns, rows=rows)


def _default(field: dict[str, Any]) -> str:
    default = field.get("default")
    return "" if default is None else json.dumps(default).strip('"')


def _values(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return ", or ".join(_values(each) for each in schema["anyOf"] if each != {"type": "null"})
    if "enum" in schema:
        return ", ".join(schema["enum"])
    bounds = [f"{sign} {schema[bound]:,}" for bound, sign in BOUNDS.items() if bound in schema]
    kinds = {"array": "a list", "boolean": "true, false", None: "an object"}
    return " and ".join(bounds) or kinds.get(schema.get("type"), str(schema.get("type")))
