"""A file as a reply, for the API and the pages alike."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from analyses.reports.file import File


def attachment(file: File) -> HttpResponse:
    """Saved, never shown: an SVG that opened as a page would do so with this site's rights."""
    headers = {
        "Content-Disposition": content_disposition_header(True, file.name),
        "Cache-Control": "private, no-store",  # so that each download reaches the audit trail
    }
    return HttpResponse(file.content, content_type=file.media_type, headers=headers)
