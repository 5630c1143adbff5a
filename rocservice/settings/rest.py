"""The REST API and its description."""

from datetime import timedelta
from importlib.metadata import version

from rocservice.settings.given import env

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["analyses.api.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["analyses.api.permissions.TokenAllows"],
    "DEFAULT_THROTTLE_CLASSES": ["analyses.api.throttling.RateLimit"],
    "DEFAULT_PARSER_CLASSES": ["analyses.api.parsers.JSONObjectParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["analyses.api.filters.StrictBackend"],
    "DEFAULT_PAGINATION_CLASS": "analyses.api.paging.NewestFirst",
    "DEFAULT_SCHEMA_CLASS": "analyses.api.openapi.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "analyses.api.errors.reply_to",
    "URL_FORMAT_OVERRIDE": None,
}
REST_KNOX = {"TOKEN_TTL": timedelta(days=env.token_days)}
SPECTACULAR_SETTINGS = {
    "TITLE": "rocservice",
    "VERSION": version("rocservice"),
    "DESCRIPTION": (
        "Evaluate diagnostic markers, with provenance.\n\n"
        "1. Get a token from `rocservice token YOUR_NAME`, or use the one that"
        " `rocservice serve --demo` printed. Press **Authorize** and enter `Token`, a space,"
        " and the token.\n"
        "2. Create a **group** and a **study** in it, and upload a table as a **dataset**."
        " With the demo, `GET studies/` gives the id of a study that is ready.\n"
        "3. Submit an **analysis**, with `wait` set to 30 to get the result in the reply."
    ),
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SORT_OPERATIONS": False,
    "COMPONENT_SPLIT_PATCH": False,  # a PATCH has a model of its own
    "POSTPROCESSING_HOOKS": ["analyses.api.openapi.add_engine_schemas"],
}
