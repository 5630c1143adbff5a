from django.urls import include, path

from rocservice import fallbacks
from rocservice.monitoring.views import healthz, metrics, readyz

urlpatterns = [
    path("healthz", healthz),
    path("readyz", readyz),
    path("metrics", metrics),
    path("api/v1/", include("analyses.api.urls")),
    path("", include("analyses.web.urls")),
]

handler400 = fallbacks.bad_request
handler403 = fallbacks.forbidden
handler404 = fallbacks.no_such_address
handler500 = fallbacks.server_error
