"""Secrets that the server must be able to read again, kept from whoever reads the database."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet
from django.core.signing import JSONSerializer
from django.utils.crypto import salted_hmac


def cipher(purpose: str) -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("sign-in", purpose, algorithm="sha256").digest()))


class SessionSerializer(JSONSerializer):
    """allauth keeps in the session a new two-factor secret, and a form that awaits a password."""

    def dumps(self, obj: object) -> bytes:
        return cipher("sessions").encrypt(super().dumps(obj))

    def loads(self, data: bytes) -> object:
        return super().loads(cipher("sessions").decrypt(data))
