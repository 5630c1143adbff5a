"""Outgoing mail, which is off unless a server is named."""

from urllib.parse import unquote, urlsplit

from rocservice.settings.given import env

SENDS_MAIL = bool(env.mail_url)
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if SENDS_MAIL else 'dummy'}.EmailBackend"
if env.mail_url:
    _server = urlsplit(env.mail_url)
    EMAIL_HOST, EMAIL_PORT = _server.hostname, _server.port
    EMAIL_HOST_USER = unquote(_server.username or "")
    EMAIL_HOST_PASSWORD = unquote(_server.password or "")
    EMAIL_USE_TLS = _server.scheme == "smtp+tls"
    EMAIL_USE_SSL = _server.scheme == "smtp+ssl"
    EMAIL_TIMEOUT = 10  # seconds
    DEFAULT_FROM_EMAIL = env.mail_from
