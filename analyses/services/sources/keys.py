"""A source's signing keys. Only `signing_key` ever decrypts one."""

from typing import Annotated
from uuid import UUID

from cryptography.fernet import InvalidToken
from pydantic import BeforeValidator, Field, StringConstraints

from analyses.encryption import cipher
from analyses.models import Role, SigningKey, Source, User, lock_study, writing
from analyses.pulling.errors import Failed
from analyses.pulling.keys import Algorithm, Key
from analyses.services import audit
from analyses.services.errors import Conflict, Missing
from analyses.services.roles import require_role
from stats_engine import Frozen, InputError

PURPOSE = "signing keys"
LONGEST_PEM = 10_000


def _short_text(private_key: object) -> str:
    """The usual refusal would quote the start of it."""
    if not isinstance(private_key, str) or len(private_key) > LONGEST_PEM:
        raise ValueError(f"Give it as text in PEM form, of at most {LONGEST_PEM:,} characters.")
    return private_key


class NewKey(Frozen):
    algorithm: Algorithm = "ES384"
    """Of the key to generate."""
    private_key: Annotated[str, BeforeValidator(_short_text), Field(repr=False)] = ""
    """A key of your own in PEM form, P-384 or RSA, in place of a generated one."""
    kid: Annotated[str, StringConstraints(pattern=r"^[!-~]{0,200}$")] = ""
    """The id that it is registered under. Left out: its thumbprint."""


def add_key(*, actor: User, source: Source, details: NewKey) -> None:
    """It becomes the next key, in place of any other, and signs nothing until `switch_key`."""
    require_role(actor, source.study.group_id, Role.OWNER)
    if details.private_key:
        key = Key.read(details.private_key, details.kid)
    else:
        key = Key.generate(details.algorithm, details.kid)
    with writing():
        current, *waiting = _keys_in_turn(source)
        if current.public["kid"] == key.public["kid"]:
            raise InputError("The key in use has the same id. Give another key, or another id.")
        for earlier in waiting:
            earlier.delete()
        store(source, key)
        audit.record(actor, "source.key_added", source, supplied=bool(details.private_key))


@writing()
def switch_key(*, actor: User, source: Source) -> None:
    """Sign with the next key from now on, and destroy the old one."""
    require_role(actor, source.study.group_id, Role.OWNER)
    current, *waiting = _keys_in_turn(source)
    if not waiting:
        raise Conflict("There is no next key. Add one, and register it with the server first.")
    current.delete()
    audit.record(actor, "source.key_switched", source)


def store(source: Source, key: Key) -> None:
    source.keys.create(public=key.public, private=cipher(PURPOSE).encrypt(key.pem))


def signing_key(source_id: UUID | None) -> Key:
    stored = SigningKey.objects.filter(source=source_id).first()
    if stored is None:
        raise Failed("no_key", "The source has been removed.")
    try:
        return Key(cipher(PURPOSE).decrypt(bytes(stored.private)), stored.public)
    except InvalidToken:
        raise Failed(
            "no_key",
            "The signing key cannot be read, since this server's secret key has changed. Add a new"
            " key, register it, and switch to it.",
        ) from None


def _keys_in_turn(source: Source) -> list[SigningKey]:
    lock_study(source.study_id)
    if keys := list(source.keys.all()):
        return keys
    raise Missing("The source has just been removed.")
