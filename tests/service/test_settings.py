"""Settings from the environment, and what a process says about bad ones."""

import re
import runpy
import subprocess

import pytest

from benchmarks.processes import PATIENCE, environment
from benchmarks.stack import DOT_ENV, read_services
from rocservice.environment import VARIABLES, Environment, read
from rocservice.installation import CANNOT_START, Unusable
from tests.needs import CHECKOUT

PRODUCTION = {
    "ROCSERVICE_DATABASE_URL": "postgres:///rocservice",
    "ROCSERVICE_BROKER_URL": "redis://localhost",
    "ROCSERVICE_SECRET_KEY": DOT_ENV["ROCSERVICE_SECRET_KEY"],
}


@pytest.mark.parametrize(
    ("name", "value", "cure"),
    [
        ("LEASE_SECONDS", "30s", "valid number"),
        ("LEASE_SECONDS", "0.001", "greater than or equal to 1. Unset it for the default, 30"),
        ("SHARD_SECONDS", "inf", "finite"),
        ("TOKEN_DAYS", "1e12", "36500"),
        ("ANALYSIS_THREADS", "1.5", "integer"),
        ("LOG_LEVEL", "loud", "'warning'"),
        ("DATABASE_URL", "mysql://ada:hunter2@db/roc", "must start with postgres://"),
        ("DATABASE_URL", "postgres://ada:hunter2/x@db/roc", "percent-encode"),
        ("BROKER_URL", "localhost:6379", "redis://HOST"),
        ("BROKER_URL", "rediss://localhost?ssl_cert_reqs=CERT_REQUIRED", "required, optional"),
        ("BROKER_URL", "", "is not set, and ROCSERVICE_DATABASE_URL needs it"),
        ("SECRET_KEY", "", "token_hex"),
        ("SECRET_KEY", "hunter2", "at least 50"),
        ("SECRET_KEY", "ab" * 32, "placeholder"),
        ("SECRET_KEY", "Change-me-to-fifty-random-characters-before-you-go-live", "placeholder"),
        ("METRICS_TOKEN", "hunter2", "at least 32"),
        ("PUBLIC_URL", "http://roc.test", "must start with https://"),
        ("PUBLIC_URL", "https://roc.test/roc/", "at most a port"),
        ("ALLOWED_HOSTS", "https://roc.test", "no scheme or port"),
        ("OIDC_URL", "http://login.test", "must start with https://"),
        ("OIDC_URL", "https://login.test/?realm=staff", "at most a port and a path"),
        ("MAIL_URL", "mail.test:25", "must start with smtp+tls://"),
        ("MAIL_URL", "smtp+tls://mail.test", "a host and a port"),
        ("MAIL_URL", "smtp://ada:hunter2@mail.test:25", "in the clear"),
        ("MAIL_FROM", "Ada Lovelace", "roc@example.org"),
        ("LEASE_SECOND", "45", "Did you mean ROCSERVICE_LEASE_SECONDS?"),
        ("ZZZ", "45", "Unset it."),
    ],
)
def test_a_bad_setting_is_named_with_its_cure_but_not_its_value(name, value, cure):
    with pytest.raises(Unusable, match=f"^ROCSERVICE_{name}") as refusal:
        read(PRODUCTION | {f"ROCSERVICE_{name}": value})
    assert cure in str(refusal.value)
    assert not value or value not in str(refusal.value)


@pytest.mark.parametrize(
    ("given", "value", "needed"),
    [
        ("OIDC_URL", "https://login.test", "OIDC_CLIENT_SECRET"),
        ("OIDC_CLIENT_ID", "roc", "OIDC_URL"),
        ("MAIL_URL", "smtp://mail.test:25", "MAIL_FROM"),
    ],
)
def test_half_a_set_up_names_its_other_half(given, value, needed):
    with pytest.raises(Unusable, match=f"ROCSERVICE_{needed} is not set"):
        read({f"ROCSERVICE_{given}": value})


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("", "dummy"),
        ("smtp+tls://ada:a%2Fb+c@mail.test:587", "smtp mail.test 587 ada a/b+c True False"),
        ("smtp+ssl://mail.test:465", "smtp mail.test 465   False True"),
    ],
)
def test_one_url_sets_up_mail(url, expected, monkeypatch):
    variables = {"ROCSERVICE_MAIL_URL": url, "ROCSERVICE_MAIL_FROM": "roc@example.org"}
    monkeypatch.setattr("rocservice.settings.given.env", read(variables))
    found = runpy.run_path(CHECKOUT / "rocservice/settings/mail.py")
    names = ["HOST", "PORT", "HOST_USER", "HOST_PASSWORD", "USE_TLS", "USE_SSL"]
    server = [str(found[f"EMAIL_{name}"]) for name in names if url]
    assert " ".join([found["EMAIL_BACKEND"].split(".")[-2], *server]) == expected


def test_empty_and_foreign_variables_are_ignored():
    assert read(dict.fromkeys(VARIABLES, "") | {"HOME": "/"}) == Environment()


@pytest.mark.parametrize(
    "command",
    [
        "python manage.py migrate",
        "rocservice token ada",
        "celery --app rocservice.celery worker",
        "celery --app rocservice.celery beat",
        "gunicorn rocservice.wsgi --preload --no-control-socket --bind 127.0.0.1:0",
    ],
)
def test_every_process_stops_with_one_line(command, tmp_path):
    settings = environment(ROCSERVICE_DATA_DIR=str(tmp_path), ROCSERVICE_TOKEN_DAYS="never")
    done = subprocess.run(
        command.split(), env=settings, cwd=CHECKOUT, capture_output=True, timeout=PATIENCE
    )
    assert done.returncode == CANNOT_START
    assert re.fullmatch(rb"rocservice cannot start. ROCSERVICE_TOKEN_DAYS: .*\n", done.stderr)


def test_a_broker_over_tls_must_show_a_good_certificate():
    show = "from rocservice.celery import app; print(app.connection_for_write().ssl)"
    settings = environment(**PRODUCTION | {"ROCSERVICE_BROKER_URL": "rediss://localhost"})
    shown = subprocess.check_output(
        ["python", "-c", show], env=settings, cwd=CHECKOUT, text=True, timeout=PATIENCE
    )
    assert shown == "{'ssl_cert_reqs': 'required'}\n"


def test_every_setting_is_documented_with_its_default():
    page = (CHECKOUT / "docs/running.md").read_text("utf-8")
    documented = dict(re.findall(r"^\| `(ROCSERVICE_\w+)` \| `?(\w+)", page, re.M))
    assert documented.keys() == VARIABLES.keys()
    for name, field in VARIABLES.items():
        if (default := getattr(Environment(), field)) is not None:
            assert documented[name] == str(default)


def test_every_setting_reaches_the_containers():
    passed = read_services()["web"]["environment"].keys()
    assert VARIABLES.keys() - passed == {"ROCSERVICE_DATA_DIR", "ROCSERVICE_PORT"}
