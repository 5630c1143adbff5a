"""The WSGI application: `gunicorn rocservice.wsgi`."""

import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rocservice.settings")

application = get_wsgi_application()
get_resolver().check()  # imports the views and the engine now, rather than in the first request
