from django.http import HttpRequest, JsonResponse
from django.urls import include, path
from django.views.decorators.http import require_safe
from django.views.generic import RedirectView

from analyses.api import errors


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("", RedirectView.as_view(pattern_name="api-page")),
    path("healthz", healthz),
    path("api/v1/", include("analyses.api.urls")),
]

handler400 = errors.bad_request
handler404 = errors.no_such_address
handler500 = errors.server_error
