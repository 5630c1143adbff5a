"""A file as a reply, for the API and the pages alike."""

from typing import IO

from django.http import FileResponse, HttpResponse
from django.utils.http import content_disposition_header

from analyses.reports.file import File

UNCACHED = {"Cache-Control": "private, no-store"}  # so that each download reaches the audit trail


def attachment(file: File) -> HttpResponse:
    """Saved, never shown: an SVG that opened as a page would do so with this site's rights."""
    headers = {"Content-Disposition": content_disposition_header(True, file.name), **UNCACHED}
    return HttpResponse(file.content, content_type=file.media_type, headers=headers)


def streamed_attachment(name: str, content: IO[bytes]) -> FileResponse:
    """For a file too large to hold. It is closed once it is sent."""
    return FileResponse(content, as_attachment=True, filename=name, headers=UNCACHED)
