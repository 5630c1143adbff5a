"""What the tests of signing in share."""

import base64
import hmac
import re
import struct
import time

import pytest
from django.core.cache import cache
from django.test import Client

from analyses.web.people.sign_in.sessions import SIGNED_IN_AT

PASSWORD = "six herons wade north"
SECRET_SHOWN = r'id="secret"[^>]*>([^<]+)<'


@pytest.fixture
def _quick_passwords(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    cache.clear()


def stranger(**options):
    return Client(headers={"Accept": "text/html"}, **options)


def with_password(user):
    user.set_password(PASSWORD)
    user.save()
    return user


def sign_in(client, name, password=PASSWORD, **extra):
    return client.post("/sign-in/", {"login": name, "password": password}, **extra)


def who_is(client):
    reply = client.get("/account/")
    return reply.context["user"].username if reply.status_code == 200 else None


def let_time_pass(client):
    """Enough that the sign-in is no longer fresh."""
    session = client.session
    session[SIGNED_IN_AT] -= 601
    session.save()


def shown_once(reply):
    return re.search(SECRET_SHOWN, reply.text)[1]


def app_code(secret, steps_ahead=0):
    """RFC 6238."""
    counter = struct.pack(">Q", int(time.time()) // 30 + steps_ahead)
    digest = hmac.digest(base64.b32decode(secret), counter, "sha1")
    (number,) = struct.unpack_from(">I", digest, digest[-1] % 16)
    return f"{number % 2**31 % 10**6:06}"


def turn_on_two_factor(client):
    secret = client.get("/account/two-factor/on/").context["form"].secret
    reply = client.post("/account/two-factor/on/", {"code": app_code(secret)}, follow=True)
    return secret, reply.context["unused_codes"]
