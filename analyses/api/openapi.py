"""The parts of the OpenAPI document that views cannot declare: errors, and pydantic models."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema
from pydantic_core.core_schema import TupleSchema

from analyses.api.resource import IDEMPOTENCY_HEADER
from analyses.importing import Inventory, Traits
from analyses.importing.difference import TableDifference
from analyses.importing.recipe import Recipe
from analyses.importing.summary import ColumnSummary
from analyses.models.base import NAME_LENGTH
from analyses.services.analyses import AnalysisDetails
from analyses.services.definitions import MarkerDetails, RecipeDetails, ReferenceStandardDetails
from analyses.services.panels import FittedPanel
from stats_engine import METHODS, Presentation, Spec
from stats_engine.discrepancy import Discrepancy
from stats_engine.presentation.beside import Beside
from stats_engine.results import Caution

JSONSchema = dict[str, Any]

REFERENCE = "#/components/schemas/{model}"
TEXT = {"type": "string"}
INTEGER = {"type": "integer"}
ID = TEXT | {"format": "uuid"}
MOMENT = TEXT | {"format": "date-time"}
DEFINITIONS = {
    "StudyMarker": "Marker",
    "StudyReference": "ReferenceStandard",
    "StudyRecipe": "Recipe",
}
SHOWN_TRAITS = ("unusable", "limits", "subject", "repeats")
IDEMPOTENCY_KEY = OpenApiParameter(
    IDEMPOTENCY_HEADER,
    TEXT | {"minLength": 1, "maxLength": NAME_LENGTH},
    location=OpenApiParameter.HEADER,
    description="Optional. Repeating a request with the same key creates nothing new.",
)
RETRY_AFTER = {"Retry-After": {"description": "In seconds.", "required": True, "schema": INTEGER}}


def component(name: str) -> JSONSchema:
    return {"$ref": REFERENCE.format(model=name)}


def nullable(schema: JSONSchema) -> JSONSchema:
    return {"anyOf": [schema, {"type": "null"}]}


def at_least(minimum: int) -> JSONSchema:
    return INTEGER | {"minimum": minimum}


def page_of(schema: JSONSchema) -> JSONSchema:
    return _record(results={"type": "array", "items": schema}, next=nullable(TEXT))


def closed_object(properties: JSONSchema, *required: str) -> JSONSchema:
    """A request's body, in which an unknown key is an error."""
    keys = {"properties": properties, "required": list(required), "additionalProperties": False}
    return {"type": "object", **keys}


def json_body(schema: JSONSchema) -> dict[str, JSONSchema]:
    return {"application/json": schema}


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "analyses.api.authentication.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> JSONSchema:
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": "The word `Token`, a space, and what `rocservice token` printed.",
        }


class Schema(AutoSchema):
    """Adds what holds for all operations."""

    def get_override_parameters(self) -> list[Any]:
        creates = getattr(self.view, "action", None) in ("create", "reproduce")
        return [IDEMPOTENCY_KEY] if creates else []

    def get_operation(self, *args: Any, **kwargs: Any) -> JSONSchema | None:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        if self.method == "POST" and "requestBody" in operation:
            operation["requestBody"]["required"] = True
        refusal = {"content": json_body({"schema": component("Refusal")})}
        operation["responses"] |= {
            "429": refusal | {"description": "Over a limit for now.", "headers": RETRY_AFTER},
            "4XX": refusal | {"description": "Refused; the message says why."},
            "503": refusal | {"description": "The database is away.", "headers": RETRY_AFTER},
        }
        return operation


class _PairsAsArrays(GenerateJsonSchema):
    """Says the same without `prefixItems`, which many tools for OpenAPI still misread."""

    def tuple_schema(self, schema: TupleSchema) -> JSONSchema:
        described = super().tuple_schema(schema)
        match described:
            case {"prefixItems": [first, second], "maxItems": 2} if first == second:
                del described["prefixItems"]
                described["items"] = first
        return described


def add_engine_schemas(result: JSONSchema, **_: object) -> JSONSchema:
    """A postprocessing hook. A newly registered method appears here by itself."""
    schemas = result["components"]["schemas"]
    added = _engine_schemas() | {
        "Error": _record(code=TEXT, message=TEXT),
        "Refusal": _record(error=component("Error")),
        "Provenance": _provenance(),
    }
    for stored, details in DEFINITIONS.items():
        properties = added[f"{details}Details"]["properties"]
        schemas[stored]["properties"] |= properties
        # A recipe comes back with only the keys that it was given, and so does a marker's panel.
        always = [key for key in properties if key not in ("panel", "narrowed")]
        schemas[stored]["required"] += ["name", "description"] if details == "Recipe" else always
        if details == "Recipe":  # null takes a key out
            properties = {key: nullable(schema) for key, schema in properties.items()}
            added["RecipeDetails"]["properties"] = properties
        added[f"{details}Changes"] = closed_object(properties)
    traits = added.pop("Traits")["properties"]
    schemas["Dataset"]["properties"] |= {name: traits[name] for name in SHOWN_TRAITS}
    schemas["Dataset"]["required"] += SHOWN_TRAITS
    if clashes := schemas.keys() & added.keys():
        raise ValueError(f"The API and the engine both have a schema named {sorted(clashes)}.")
    schemas |= added
    return result


def _engine_schemas() -> dict[str, JSONSchema]:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [
        (Spec, "validation"),
        (MarkerDetails, "validation"),
        (FittedPanel, "validation"),
        (ReferenceStandardDetails, "validation"),
        (RecipeDetails, "validation"),
        (Recipe, "validation"),
        (Traits, "serialization"),
        (ColumnSummary, "serialization"),
        (Inventory, "serialization"),
        (Caution, "serialization"),
        (Presentation, "serialization"),
        (Beside, "serialization"),
        (Discrepancy, "serialization"),
        (TableDifference, "serialization"),
    ]
    for method in METHODS.values():
        models += [(method.options, "validation"), (method.result, "serialization")]
    references, document = models_json_schema(
        models, ref_template=REFERENCE, schema_generator=_PairsAsArrays
    )
    schemas: dict[str, JSONSchema] = document["$defs"]
    submissions = [
        _submission(schemas["Spec"], name, references[method.options, "validation"])
        for name, method in METHODS.items()
    ]
    results = [references[method.result, "serialization"] for method in METHODS.values()]
    return schemas | {"Submission": {"oneOf": submissions}, "AnyResult": {"anyOf": results}}


def _submission(spec: JSONSchema, method: str, options: JSONSchema) -> JSONSchema:
    dataset = ID | {"description": "By default the newest version."}
    details = AnalysisDetails.model_json_schema(ref_template=REFERENCE)["properties"]
    given = spec["properties"] | {"options": options, "dataset": dataset} | details
    properties = {key: nullable(schema) for key, schema in given.items()}  # null means left out
    about = {"title": method, "description": METHODS[method].summary}
    return spec | about | {"properties": properties | {"method": {"const": method}}}


def _provenance() -> JSONSchema:
    return _record(
        method=TEXT,
        method_version=INTEGER,
        spec=component("Spec"),
        seed=INTEGER,
        software={"type": "object", "additionalProperties": TEXT},
        result_sha256=TEXT,
        analysis=ID,
        created_by=TEXT,
        created_at=MOMENT,
        finished_at=MOMENT,
        dataset=nullable(_record(id=ID, version=INTEGER, sha256=TEXT)),
    )


def _record(**properties: JSONSchema) -> JSONSchema:
    return {"type": "object", "properties": properties, "required": list(properties)}
