"""A finished analysis: its result, its warnings, and what it takes to repeat it."""

import hashlib
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import ormsgpack
import pydantic_core
from llvmlite import binding

from stats_engine.errors import InputError
from stats_engine.results import Caution, Output
from stats_engine.spec import Panel, PanelOrigin, Spec
from stats_engine.validation import validated

PACKAGES = ("rocservice", "numpy", "scipy", "pandas", "pyarrow", "numba", "llvmlite", "pydantic")


@dataclass(frozen=True)
class Answer:
    result: Output
    warnings: list[Caution]
    spec: Spec
    method_version: int
    fitted_to: PanelOrigin | None = None
    """Only if the result has a `panel`."""

    def to_dict(self) -> dict[str, Any]:
        result = self.result.model_dump(mode="json")
        origin = self.fitted_to and {"fitted_to": self.fitted_to.model_dump(exclude_none=True)}
        return {
            "result": result,
            "warnings": [warning.model_dump() for warning in self.warnings],
            "provenance": {
                "method": self.spec.method,
                "method_version": self.method_version,
                "spec": self.spec.to_dict(),
                "seed": self.spec.seed,
                "software": {**software(), **machine()},
                "result_sha256": result_sha256(result),
                **(origin or {}),
            },
        }

    def to_json(self) -> bytes:
        return pydantic_core.to_json(self.to_dict())


def fitted_panel(answer: Mapping[str, Any]) -> Panel:
    """The panel in a stored answer, with its origin: what a marker's `panel` takes."""
    match answer:
        case {"result": {"panel": {**panel}}, "provenance": {"fitted_to": {**origin}, **known}}:
            match known:
                case {"analysis": analysis, "dataset": {"version": version}}:
                    origin |= {"analysis": analysis, "version": version}
            return validated(Panel, panel | {"origin": origin}, at="panel")
    raise InputError('This is no answer with a fitted panel, such as the method "combine" gives.')


def result_sha256(result: Mapping[str, Any]) -> str:
    """Of MessagePack with sorted keys: it fixes a float's bytes, as JSON does not."""
    return hashlib.sha256(ormsgpack.packb(result, option=ormsgpack.OPT_SORT_KEYS)).hexdigest()


@cache
def software() -> Mapping[str, str]:
    versions = {package: metadata.version(package) for package in PACKAGES}
    blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]
    return versions | {
        "python": platform.python_version(),
        "blas": f"{blas['name']} {blas['version']}",
        "engine": _source_digest(),
    }


@cache
def machine() -> Mapping[str, str]:
    """The C library's logarithms, and numpy's choice of instructions, can move a last digit."""
    system = [platform.system(), platform.machine(), *platform.libc_ver()]
    return {"system": " ".join(filter(None, system)), "processor": binding.get_host_cpu_name()}


def _source_digest() -> str:
    """It tells apart two states of the source that bear one version number."""
    package = Path(__file__).parent
    paths = sorted(package.rglob("*.py"), key=lambda path: path.parts)
    source = b"".join(path.read_bytes() for path in paths)
    return hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()[:12]
