"""A finished analysis: its result, its warnings, and what it takes to repeat it."""

import hashlib
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any

import ormsgpack
import pydantic_core

from stats_engine.results import Caution, Output
from stats_engine.spec import Spec

PACKAGES = ("rocservice", "numpy", "scipy", "pandas", "numba")


@dataclass(frozen=True)
class Answer:
    result: Output
    warnings: list[Caution]
    spec: Spec
    method_version: int

    def to_dict(self) -> dict[str, Any]:
        result = self.result.model_dump(mode="json")
        return {
            "result": result,
            "warnings": [warning.model_dump() for warning in self.warnings],
            "provenance": {
                "method": self.spec.method,
                "method_version": self.method_version,
                "spec": self.spec.to_dict(),
                "seed": self.spec.seed,
                "software": dict(software()),
                "result_sha256": result_sha256(result),
            },
        }

    def to_json(self) -> bytes:
        return pydantic_core.to_json(self.to_dict())


def result_sha256(result: Mapping[str, Any]) -> str:
    """Of MessagePack with sorted keys: it fixes a float's bytes, as JSON does not."""
    return hashlib.sha256(ormsgpack.packb(result, option=ormsgpack.OPT_SORT_KEYS)).hexdigest()


@cache
def software() -> Mapping[str, str]:
    versions = {package: metadata.version(package) for package in PACKAGES}
    return versions | {"python": platform.python_version()}
