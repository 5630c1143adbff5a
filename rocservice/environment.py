"""Every ROCSERVICE_ variable, checked before anything starts. docs/running.md explains them."""

import difflib
import os
import ssl
from collections.abc import Mapping
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from rocservice import origins
from rocservice.installation import Unusable

PREFIX = "ROCSERVICE_"
FEWEST_DISTINCT_CHARACTERS = 10
PLACEHOLDERS = ("change", "example", "insecure", "replace", "secret")
MAKE_A_SECRET = 'Make one with: python3 -c "import secrets; print(secrets.token_hex(32))"'  # noqa: S105
FROM_THE_PROVIDER = "The provider gives it when you register this service."
LOOPBACK = ("127.0.0.1", "localhost")
MAIL_ADDRESS = r"[^\s@<>,]+@[^\s@<>,]+"
HOST_NAME = r"(\*|[\w.-]+|\[[0-9a-fA-F:.]+\])"


def _secret(shortest: int) -> AfterValidator:
    def check(text: str) -> str:
        if len(text) < shortest:
            raise ValueError(f"It must have at least {shortest} characters")
        is_monotonous = len(set(text)) < FEWEST_DISTINCT_CHARACTERS
        if is_monotonous or any(word in text.lower() for word in PLACEHOLDERS):
            raise ValueError("It must be random, and looks like a placeholder")
        return text

    return AfterValidator(check)


def _url(*schemes: str) -> AfterValidator:
    def check(text: str) -> str:
        if not text.startswith(tuple(f"{scheme}://" for scheme in schemes)):
            raise ValueError(f"It must start with {schemes[0]}://")
        try:
            parts = urlsplit(text)
            _ = "," in parts.netloc or parts.port  # PostgreSQL takes a list of hosts
        except ValueError:  # whose message may quote a password
            raise ValueError("Its host or port is malformed; percent-encode a password") from None
        return text

    return AfterValidator(check)


def _site(url: str) -> str:
    parts = urlsplit(url)
    if not parts.hostname or parts.username or url.rstrip("/") != f"https://{parts.netloc}":
        raise ValueError("It must name a host, and at most a port")
    return url


def _for_both_clients(url: str) -> str:
    """The cache uses this URL too, and would fail on Celery's spelling: no limit would hold."""
    if "ssl_cert_reqs=CERT_" in url:
        raise ValueError("Its ssl_cert_reqs must be required, optional or none")
    return url


def _issuer(url: str) -> str:
    parts = urlsplit(url)
    if not parts.hostname or parts.username or parts.query or parts.fragment:
        raise ValueError("It must name a host, and at most a port and a path")
    if parts.scheme == "http" and parts.hostname not in LOOPBACK:
        raise ValueError("It must start with https://")
    return url.rstrip("/")


def _mail_server(url: str) -> str:
    parts = urlsplit(url)
    if not parts.hostname or not parts.port or parts.path.strip("/") or parts.query:
        raise ValueError("It must name a host and a port, and nothing after them")
    if parts.scheme == "smtp" and parts.password:
        raise ValueError("Its password would be sent in the clear")
    return url


def _origins(text: str) -> str:
    origins.listed(text)
    return text


def _certificates(file: str) -> str:
    try:
        ssl.create_default_context(cafile=file)
    except OSError:
        raise ValueError("It must be a readable file of certificates") from None
    return file


def variable(field: str) -> str:
    return PREFIX + field.upper()


class Environment(BaseModel):
    """A field's description is the cure that an error about it gives."""

    model_config = ConfigDict(
        alias_generator=variable, allow_inf_nan=False, extra="forbid", frozen=True
    )

    data_dir: str | None = None  # `installation` reads it, since it must be quick to import
    port: str | None = None  # Compose reads it

    database_url: Annotated[str, _url("postgres", "postgresql", "psql", "pgsql")] | None = Field(
        None, description="Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE"
    )
    broker_url: (
        Annotated[str, _url("redis", "rediss"), AfterValidator(_for_both_clients)] | None
    ) = Field(None, description="Write it as redis://HOST:6379/0")
    secret_key: Annotated[str, _secret(50)] | None = Field(None, description=MAKE_A_SECRET)
    metrics_token: Annotated[str, _secret(32)] | None = Field(None, description=MAKE_A_SECRET)
    public_url: Annotated[str, _url("https"), AfterValidator(_site)] | None = Field(
        None, description="Write it as https://roc.example.org"
    )
    allowed_hosts: str | None = Field(
        None,
        pattern=f"^{HOST_NAME}(, *{HOST_NAME})*,?$",
        description="List host names with commas between them, and no scheme or port.",
    )
    log_level: Literal["info", "warning", "error"] = "info"
    token_days: float = Field(90, gt=0, le=36_500)

    oidc_url: Annotated[str, _url("https", "http"), AfterValidator(_issuer)] | None = Field(
        None, description="Write the provider's issuer, such as https://login.example.org/staff"
    )
    oidc_client_id: str | None = Field(None, description=FROM_THE_PROVIDER)
    oidc_client_secret: str | None = Field(None, description=FROM_THE_PROVIDER)
    oidc_name: str | None = Field(None, max_length=60, description="Shorten it.")
    mail_url: (
        Annotated[str, _url("smtp+tls", "smtp+ssl", "smtp"), AfterValidator(_mail_server)] | None
    ) = Field(None, description="Write it as smtp+tls://USER:PASSWORD@HOST:587")
    mail_from: str | None = Field(
        None, pattern=f"^{MAIL_ADDRESS}$", description="Write it as roc@example.org"
    )
    outbound_hosts: Annotated[str, AfterValidator(_origins)] | None = Field(
        None, description="Write it as https://fhir.example.org,https://hooks.example.org:8443"
    )
    outbound_ca_file: Annotated[str, AfterValidator(_certificates)] | None = Field(
        None, description="Give the path of your authority's certificate, in PEM format."
    )

    lease_seconds: float = Field(30, ge=1, le=86_400)
    max_run_hours: float = Field(24, gt=0, le=100_000)
    shard_seconds: float = Field(5, gt=0)
    analysis_threads: int = Field(0, ge=0, le=1024)

    max_analysis_hours: float = Field(24, gt=0)
    max_analysis_gb: float = Field(4, gt=0)
    max_unfinished_analyses: int = Field(10_000, ge=1)
    requests_per_minute: int = Field(60_000, ge=1)
    anonymous_requests_per_minute: int = Field(600, ge=1)

    @model_validator(mode="after")
    def _belong_together(self) -> Self:
        needs = {
            "database_url": ["broker_url", "secret_key"],
            "public_url": ["database_url"],
            "oidc_url": ["oidc_client_id", "oidc_client_secret"],
            "oidc_client_id": ["oidc_url"],
            "mail_url": ["mail_from"],
        }
        missing = [
            f"{variable(needed)} is not set, and {variable(given)} needs it. {_cure(needed)}"
            for given in needs
            for needed in needs[given]
            if getattr(self, given) and not getattr(self, needed)
        ]
        if missing:
            raise ValueError("\n".join(missing))
        return self


VARIABLES = {variable(field): field for field in Environment.model_fields}


def read(variables: Mapping[str, str] = os.environ) -> Environment:
    """An empty variable counts as unset. No error quotes a value, which may be a secret."""
    given = {name: text for name, text in variables.items() if name.startswith(PREFIX) and text}
    try:
        return Environment.model_validate(given)
    except ValidationError as error:
        raise Unusable("\n".join(map(_in_words, error.errors()))) from None


def _in_words(error: ErrorDetails) -> str:
    fault = error["msg"].removeprefix("Value error, ").replace("Input should", "It must")
    if not error["loc"]:
        return fault
    name = str(error["loc"][0])
    if name not in VARIABLES:
        field = name.removeprefix(PREFIX).lower()
        close = difflib.get_close_matches(field, Environment.model_fields, n=1)
        cure = f"Did you mean {variable(close[0])}?" if close else "Unset it."
        return f"{name} is not a setting of rocservice. {cure}"
    if error["type"] == "string_pattern_mismatch":
        fault = "It is malformed"
    return f"{name}: {fault}. {_cure(VARIABLES[name])}"


def _cure(field: str) -> str:
    about = Environment.model_fields[field]
    return about.description or f"Unset it for the default, {about.default}."
