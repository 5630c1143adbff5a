"""The secrets in links. They are too long to guess, so a quick hash without salt is enough."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_hex(32)


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
