"""Where a person's alerts are mailed. An address opens no account, so nothing rests on it."""

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from analyses.models import User, writing
from analyses.services import audit
from stats_engine import InputError

LONGEST_ADDRESS = 254


@writing()
def set_mail_address(*, actor: User, address: str) -> None:
    """An empty one removes it."""
    try:
        if address:
            validate_email(address)
    except ValidationError:
        raise InputError("Give an email address such as ada@example.org, or none.") from None
    if User.objects.filter(pk=actor.pk).exclude(email=address).update(email=address):
        audit.record_in_groups_of(actor, actor, "account.address_changed", actor)
