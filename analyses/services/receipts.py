"""Idempotency keys: a client that never got its reply can safely ask again."""

from collections.abc import Callable
from typing import TypeVar

from django.db import IntegrityError

from analyses.models import Owned, Receipt
from analyses.models.base import OwnedQuerySet
from analyses.services.errors import Conflict

Row = TypeVar("Row", bound=Owned)


def create_once(
    receipt: Receipt | None, rows: OwnedQuerySet[Row], create: Callable[[], Row]
) -> Row:
    """Return what an earlier request with this key made, or else call `create`.

    `create` must `keep` the receipt in the transaction that completes its row. Of two requests
    that race, the second then rolls back, and gets the row of the first.
    """
    if receipt is None:
        return create()
    # Tokens with the same reach share their keys, so that a retry may come with a new token.
    receipt.limits = str(receipt.user.only_study or "")
    try:
        return _made_earlier(receipt, rows) or create()
    except (Conflict, IntegrityError):
        if winner := _made_earlier(receipt, rows):
            return winner
        raise


def keep(receipt: Receipt | None, row: Owned) -> None:
    if receipt is not None:
        receipt.object_id = row.pk
        receipt.save()


def _made_earlier(receipt: Receipt, rows: OwnedQuerySet[Row]) -> Row | None:
    earlier = Receipt.objects.filter(
        user=receipt.user, limits=receipt.limits, key=receipt.key
    ).first()
    if earlier is None:
        return None
    if earlier.request_sha256 != receipt.request_sha256:
        raise Conflict("This Idempotency-Key was used for a different request. Choose a new one.")
    row = rows.visible_to(receipt.user).filter(pk=earlier.object_id).first()
    if row is None:
        raise Conflict("What this Idempotency-Key created has been removed. Choose a new key.")
    return row
