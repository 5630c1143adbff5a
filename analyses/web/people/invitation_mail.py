"""An invitation by mail, where the operator has set that up."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils import timezone

from analyses.models import Invitation
from analyses.services.errors import Busy
from analyses.services.invitations import IssuedInvitation

logger = logging.getLogger(__name__)

MOST_IN_AN_HOUR = 100  # for each sender


def is_offered() -> bool:
    """The link needs the public address: a request's Host header is the client's to choose."""
    return bool(settings.SENDS_MAIL and settings.PUBLIC_URL)


def send(issued: IssuedInvitation) -> None:
    invitation, hour_ago = issued.invitation, timezone.now() - timedelta(hours=1)
    recent = Invitation.objects.filter(created_by=invitation.created_by, created_at__gt=hour_ago)
    if recent.count() > MOST_IN_AN_HOUR:
        raise Busy(f"You have made over {MOST_IN_AN_HOUR} invitations in an hour.")
    context = {"invitation": invitation, "link": f"{settings.PUBLIC_URL}{issued.path}"}
    body = render_to_string("web/people/invitation_mail.txt", context)
    try:
        send_mail("An invitation to a research group", body, None, [invitation.email])
    except (OSError, ValueError) as error:  # the latter for an address that SMTP cannot carry
        logger.warning("An invitation could not be mailed: %r", error)
        raise Busy("The mail server did not take the message.") from None
