from datetime import UTC, datetime
from typing import Any

from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request

from stats_engine import InputError


class NewestFirst(CursorPagination):
    """Pages that cost the same however long the list, and skip nothing while it grows."""

    ordering = "-created_at"
    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 200

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        """DRF's own says "nullable", which OpenAPI 3.1 no longer knows."""
        link = {"type": ["string", "null"], "format": "uri"}
        properties = {"results": schema, "next": link, "previous": link}
        return {"type": "object", "properties": properties, "required": list(properties)}

    def decode_cursor(self, request: Request) -> Cursor | None:
        try:
            cursor = super().decode_cursor(request)
            if cursor is None or cursor.position is None:
                return cursor
            # DRF hands the position to the database unchecked.
            moment = datetime.fromisoformat(str(cursor.position)).astimezone(UTC)
        except (NotFound, OverflowError, ValueError):
            raise InputError('Invalid cursor. Follow the "next" link as it is.') from None
        return Cursor(cursor.offset, cursor.reverse, str(moment))  # type: ignore[arg-type]
