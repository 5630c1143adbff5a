from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request


class Document(SpectacularJSONAPIView):
    renderer_classes = [JSONRenderer]

    def _get_version_parameter(self, request: Request) -> None:
        """There is one version. The library would copy `?version` into a header, unchecked."""
