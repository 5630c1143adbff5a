from typing import Any

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from analyses.services.errors import Missing
from stats_engine import METHODS
from stats_engine.errors import unknown


class Method(BaseModel):
    """`options` and `result` are JSON Schemas; `roles` are the keys allowed in `columns`."""

    id: str
    name: str
    version: int
    summary: str
    roles: list[str]
    options: dict[str, Any]
    result: dict[str, Any]


class MethodList(BaseModel):
    results: list[Method]
    next: None = None


@extend_schema(tags=["methods"])
class Methods(ViewSet):
    """What a spec's `method` can be."""

    @extend_schema(
        summary="List the methods", operation_id="methods_all", responses={200: MethodList}
    )
    def index(self, request: Request) -> Response:
        return Response(MethodList(results=[_describe(name) for name in METHODS]).model_dump())

    @extend_schema(summary="Get a method's options and result fields", responses=Method)
    def retrieve(self, request: Request, name: str) -> Response:
        if name not in METHODS:
            raise Missing(unknown("method", name, METHODS))
        return Response(_describe(name).model_dump())


def _describe(name: str) -> Method:
    method = METHODS[name]
    return Method(
        id=name,
        name=name,
        version=method.version,
        summary=method.summary,
        roles=sorted(method.roles),
        options=method.options.model_json_schema(),
        result=method.result.model_json_schema(mode="serialization"),
    )
