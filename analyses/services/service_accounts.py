"""Service accounts. `groups.change_role` changes their roles, and `tokens` issues their tokens."""

import secrets
from typing import Annotated, Literal

from django.contrib.auth.hashers import make_password
from django.utils import timezone
from pydantic import StringConstraints

from analyses.models import Membership, Receipt, ResearchGroup, ServiceAccount, User, writing
from analyses.services import audit
from analyses.services.errors import Conflict
from analyses.services.receipts import keep
from analyses.services.roles import take_charge
from analyses.services.tokens import revoke_all
from stats_engine import Frozen
from stats_engine.errors import quoted

MOST_ACTIVE = 50  # in each group
NAME_LENGTH = 60
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"


class NewServiceAccount(Frozen):
    name: Annotated[str, StringConstraints(max_length=NAME_LENGTH, pattern=NAME_PATTERN)]
    """Letters, digits and . _ -"""
    role: Literal["viewer", "analyst"] = "viewer"


@writing()
def create_service_account(
    *, actor: User, group: ResearchGroup, details: NewServiceAccount, receipt: Receipt | None = None
) -> ServiceAccount:
    take_charge(actor, group.pk)
    active = group.service_accounts.filter(deactivated_at=None)
    if active.filter(name__iexact=details.name).exists():
        raise Conflict(f"This group already has a service account {quoted(details.name)}.")
    if active.count() >= MOST_ACTIVE:
        raise Conflict(f"This group has {MOST_ACTIVE} service accounts. Deactivate one first.")
    user = User.objects.create(
        username=_user_name(details.name), is_service=True, password=make_password(None)
    )
    membership = group.memberships.create(user=user, role=details.role, created_by=actor)
    account = group.service_accounts.create(
        name=details.name, user=user, membership=membership, created_by=actor
    )
    audit.record(actor, "service_account.created", account, role=details.role)
    keep(receipt, account)
    return account


@writing()
def deactivate_service_account(*, actor: User, account: ServiceAccount) -> None:
    """For good. Its name stays on what it did. Deactivating twice is harmless."""
    take_charge(actor, account.group_id)
    active = ServiceAccount.objects.filter(pk=account.pk, deactivated_at=None)
    if active.update(deactivated_at=timezone.now()):
        User.objects.filter(pk=account.user_id).update(is_active=False)
        revoke_all(actor, account.user.tokens.all())
        Membership.objects.filter(user=account.user_id).delete()
        audit.record(actor, "service_account.deactivated", account)


def _user_name(name: str) -> str:
    """No person's name can hold a colon. The ending leaves the name free for every other group."""
    return f"service:{name}:{secrets.token_hex(4)}"
