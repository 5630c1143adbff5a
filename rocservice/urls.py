from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from django.views.generic import RedirectView

from analyses.api import errors
from rocservice.monitoring.views import healthz, metrics, readyz

urlpatterns = [
    path("", csrf_exempt(require_safe(RedirectView.as_view(pattern_name="api-page")))),
    path("healthz", healthz),
    path("readyz", readyz),
    path("metrics", metrics),
    path("api/v1/", include("analyses.api.urls")),
]

handler400 = errors.bad_request
handler404 = errors.no_such_address
handler500 = errors.server_error
