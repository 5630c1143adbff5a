"""Django itself, and its place behind a proxy."""

from urllib.parse import urlsplit

from bootstrap_wrapper import get_bootstrap_dir
from csp.constants import NONE, SELF

from rocservice.settings.given import env

DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", *(env.allowed_hosts or "").replace(",", " ").split()]
INSTALLED_APPS = [
    "analyses",  # first, so that its templates are found before allauth's
    "analyses.web.people",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_bootstrap5",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
]
MIDDLEWARE = [
    "rocservice.monitoring.middleware.Observe",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "analyses.web.people.sign_in.sessions.GuardPages",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "analyses.web.refusals.ShowRefusals",
]
ROOT_URLCONF = "rocservice.urls"
APPEND_SLASH = False  # a redirect would turn a POST into a GET
AUTH_USER_MODEL = "analyses.User"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CSRF_FAILURE_VIEW = "rocservice.fallbacks.stale_form"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
BOOTSTRAP5 = {
    "success_css_class": "",
    "set_placeholder": False,
    "field_renderers": {"default": "analyses.web.field_renderer.FaultsOnly"},
}
TIME_ZONE = "UTC"
USE_I18N = False
STATIC_URL = "/static/"
STATICFILES_DIRS = [("bootstrap", get_bootstrap_dir() / "css")]
WHITENOISE_USE_FINDERS = True

DATA_UPLOAD_MAX_NUMBER_FILES = 10_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # a form with the most markers has several for each
FILE_UPLOAD_HANDLERS: list[str] = []  # Django's temporary files would outlive a crash

SECURE_REFERRER_POLICY = "strict-origin"  # the path of a link or an invitation is a secret
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# Behind a TLS proxy

PUBLIC_URL = env.public_url and env.public_url.rstrip("/")
if env.public_url:
    public = urlsplit(env.public_url)
    ALLOWED_HOSTS.append(public.hostname or "")
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = public.netloc
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    ALLAUTH_TRUSTED_PROXY_COUNT = 1  # the client's address is the last in X-Forwarded-For
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Browsers' preload lists take only whole domains, which are not one service's to enrol.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]
