"""Pydantic at the door: models that refuse unknown keys, and their errors in plain words."""

from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from stats_engine.errors import InputError, quoted, unknown

MOST_FAULTS = 5

Model = TypeVar("Model", bound=BaseModel)


class Frozen(BaseModel):
    """Something that a user wrote: immutable, finite, and with no key that we would ignore."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                if key not in _keys(cls):
                    raise ValueError(unknown("key", str(key), _keys(cls)))
        return given


@cache
def _keys(model: type[BaseModel]) -> dict[str, None]:
    return {field.alias or name: None for name, field in model.__pydantic_fields__.items()}


def validated(model: type[Model], given: object, *, at: str = "") -> Model:
    """Build `model` from what a user wrote; `at` is its place in a larger document."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        # A default that depends on a faulty field is no fault of its own.
        faults = [f for f in error.errors() if f["type"] != "default_factory_not_called"]
        raise InputError(" ".join(_in_words(fault, at) for fault in faults[:MOST_FAULTS])) from None


def _in_words(fault: ErrorDetails, at: str) -> str:
    place = ".".join(str(step) for step in (at, *fault["loc"]) if step != "")
    if fault["type"] == "missing":
        return f"{place} is required."
    if fault["type"] == "value_error":
        cause = str(fault["ctx"]["error"])
    elif fault["type"] == "model_type":
        cause = f"Input should be an object, not {quoted(fault['input'])}."
    else:
        cause = f"{fault['msg']} (got {quoted(fault['input'])})."
    return f"{place}: {cause}" if place else cause
