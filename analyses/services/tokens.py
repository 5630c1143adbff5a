"""API tokens. Only a token's hash is stored, so its secret cannot be shown a second time."""

from datetime import datetime, timedelta
from typing import Annotated, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from knox import crypto
from knox.settings import knox_settings
from pydantic import Field, StrictBool

from analyses.models import Receipt, ServiceAccount, Study, Token, User, writing
from analyses.services import audit
from analyses.services.errors import Conflict, Forbidden, Missing
from analyses.services.receipts import keep
from analyses.services.roles import take_charge
from analyses.services.text import Name
from stats_engine import Frozen, InputError

MOST_ACTIVE = 200  # for each user
USE_NOTED_EVERY = timedelta(minutes=5)


class NewToken(Frozen):
    name: Name
    study: UUID | None = None
    """The only study that it opens. By default it opens all that its user may see."""
    read_only: StrictBool = False
    days: Annotated[float, Field(gt=0, strict=True)] | None = None
    """How long it lasts. By default as long as it may."""


class IssuedToken(NamedTuple):
    token: Token
    secret: str


def longest_days() -> float:
    return float(knox_settings.TOKEN_TTL / timedelta(days=1))


@writing()
def create_token(
    *,
    actor: User,
    details: NewToken,
    account: ServiceAccount | None = None,
    receipt: Receipt | None = None,
) -> IssuedToken:
    """For the actor, or for a service account that the actor manages."""
    if account:
        take_charge(actor, account.group_id)
    elif actor.is_service:
        raise Forbidden("A service account gets its tokens from the owners of its group.")
    if actor.only_study not in (None, details.study):
        raise Forbidden("This token is limited to one study, and can issue tokens only for that.")
    user = account.user if account else actor
    if user.tokens.active().count() >= MOST_ACTIVE:
        raise Conflict(f"There are {MOST_ACTIVE} active tokens already. Revoke one first.")
    issued = _issue(actor, user, details)
    keep(receipt, issued.token)
    return issued


@writing()
def create_token_as_operator(*, user: User, details: NewToken) -> IssuedToken:
    return _issue(audit.OPERATOR, user, details)


@writing()
def revoke_token(*, actor: User, token: Token) -> None:
    """Revoking twice is harmless."""
    tokens = Token.objects.visible_to(actor).filter(pk=token.pk)
    if not tokens.exists():
        raise Missing("You have no such token.")
    revoke_all(actor, tokens)


@writing()
def revoke_all(actor: User | None, tokens: QuerySet[Token]) -> int:
    """And those issued with them, or a thief could keep a copy. It checks no permission."""
    n_revoked = 0
    while ending := list(_locked(tokens)):
        Token.objects.filter(pk__in=[each.pk for each in ending]).update(revoked_at=timezone.now())
        for token in ending:
            _record(actor, "token.revoked", token)
        n_revoked += len(ending)
        tokens = Token.objects.filter(parent__in=ending)
    return n_revoked


def bearer_of(secret: str) -> User | None:
    """The user whom an active token stands for, carrying that token and so its limits."""
    tokens = Token.objects.active().filter(user__is_active=True).select_related("user")
    try:
        token = tokens.get(digest=crypto.hash_token(secret))
    except Token.DoesNotExist:
        return None
    _note_use(token)
    token.user.token = token
    return token.user


def _issue(actor: User | None, user: User, details: NewToken) -> IssuedToken:
    parent = actor.token if actor else None
    _require_active(user, parent)
    secret = str(crypto.create_token_string())
    token = Token.objects.create(
        user=user,
        digest=crypto.hash_token(secret),
        name=details.name,
        study=_study(user, details.study) if details.study else None,
        read_only=details.read_only,
        parent=parent,
        expires_at=_expiry(details.days, parent),
        created_by=actor or user,
    )
    until = token.expires_at.date().isoformat()
    _record(actor, "token.issued", token, read_only=token.read_only, until=until)
    return IssuedToken(token, secret)


def _require_active(user: User, parent: Token | None) -> None:
    """Under locks, so that a deactivation or revocation in progress cannot miss the new token."""
    if not User.objects.select_for_update(no_key=True).get(pk=user.pk).is_active:
        raise Conflict(f"The user {user.username} has been deactivated.")
    if parent and not _locked(Token.objects.filter(pk=parent.pk)):
        raise Forbidden("This token has just ended.")


def _study(user: User, study_id: UUID) -> Study:
    study = Study.objects.visible_to(user).filter(pk=study_id).first()
    if study is None:
        raise Missing(f"The groups of {user.username} have no study with the id {study_id}.")
    return study


def _expiry(days: float | None, parent: Token | None) -> datetime:
    longest = longest_days()
    if days and days > longest:
        raise InputError(f"A token lasts at most {longest:g} days here. Ask for fewer.")
    expiry = timezone.now() + timedelta(days=days or longest)
    if parent is None or expiry <= parent.expires_at:
        return expiry
    if days:
        raise Forbidden(
            f"This token expires on {parent.expires_at:%Y-%m-%d at %H:%M} UTC, and cannot issue"
            " one that lasts longer. Ask for fewer days."
        )
    return parent.expires_at


def _locked(tokens: QuerySet[Token]) -> QuerySet[Token]:
    """Those that are still active."""
    active = Token.objects.active().filter(pk__in=tokens.values("pk")).select_related("user")
    return active.select_for_update(no_key=True, of=["self"]).order_by("created_at")


def _record(actor: User | None, action: str, token: Token, **details: object) -> None:
    """In the trail of each group that the token opens."""
    details = {"holder": token.user.username, **details}
    if token.study:
        audit.record(actor, action, token, **details)
    else:
        audit.record_in_groups_of(token.user, actor, action, token, **details)


def _note_use(token: Token) -> None:
    now = timezone.now()
    if token.last_used_at is None or token.last_used_at < now - USE_NOTED_EVERY:
        with writing():
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
