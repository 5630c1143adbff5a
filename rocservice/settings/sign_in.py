"""Sessions, passwords, second factors and the OpenID Connect provider. See docs/sign-in.md."""

from hashlib import sha256
from typing import Any

from rocservice import installation
from rocservice.settings.given import env

_RULES = "analyses.web.people.sign_in"

LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = [f"{_RULES}.backend.PeopleOnly"]

# Sessions

if env.public_url:
    _cookie = "__Host-rocservice"  # which no other host of the same domain can set
else:  # browsers share cookies between the ports of a host
    _place = f"{installation.data_dir().resolve()} {env.port}"
    _cookie = f"rocservice-{sha256(_place.encode(errors='replace')).hexdigest()[:8]}"
SESSION_COOKIE_NAME = f"{_cookie}-session"
CSRF_COOKIE_NAME = f"{_cookie}-csrf"
CSRF_COOKIE_HTTPONLY = True
SESSION_COOKIE_AGE = 12 * 3600  # a long shift
SESSION_SERIALIZER = f"{_RULES}.encryption.SessionSerializer"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_REAUTHENTICATION_TIMEOUT = 10 * 60

# Passwords

ACCOUNT_ADAPTER = f"{_RULES}.adapters.Accounts"
ACCOUNT_FORMS = {"login": f"{_RULES}.forms.SignInForm"}
ACCOUNT_SIGNUP_ENABLED = False
ACCOUNT_EMAIL_VERIFICATION = "none"
# A whole hospital may share one address. The key is the user name, or the user of a second factor.
ACCOUNT_RATE_LIMITS = {"login": "120/m/ip", "login_failed": "30/m/ip,5/5m/key"}
_VALIDATORS = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATORS}.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": f"{_VALIDATORS}.UserAttributeSimilarityValidator"},
    {"NAME": f"{_VALIDATORS}.CommonPasswordValidator"},
    {"NAME": f"{_VALIDATORS}.NumericPasswordValidator"},
]

# Second factors

MFA_ADAPTER = f"{_RULES}.adapters.SecondFactors"
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_TOTP_ISSUER = "rocservice"
MFA_TOTP_TOLERANCE = 1  # a code that changed while it was being typed still counts

# The provider


def providers_at(issuer: str, client_id: str | None, secret: str | None) -> dict[str, Any]:
    options = {"server_url": issuer, "oauth_pkce_enabled": True}
    app = {"provider_id": "oidc", "client_id": client_id, "secret": secret, "settings": options}
    return {"openid_connect": {"SCOPE": ["openid", "profile"], "APP": app}}


OIDC_URL = env.oidc_url
OIDC_NAME = env.oidc_name or "your institution"
SOCIALACCOUNT_ADAPTER = f"{_RULES}.provider.Provider"
SOCIALACCOUNT_EMAIL_AUTHENTICATION = False  # an address proves nothing about whose account it is
SOCIALACCOUNT_PROVIDERS = (
    providers_at(OIDC_URL, env.oidc_client_id, env.oidc_client_secret) if OIDC_URL else {}
)
