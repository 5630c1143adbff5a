"""Secrets that the server must be able to read again, kept from whoever reads the database."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def cipher(purpose: str) -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("secrets", purpose, algorithm="sha256").digest()))
