"""One attempt to mail an alert."""

import smtplib
from contextlib import suppress
from email.utils import format_datetime
from typing import cast

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.template.loader import render_to_string
from django.utils.text import Truncator

from analyses.deliveries import outcomes
from analyses.deliveries.outcomes import Outcome
from analyses.models import Delivery, User

LONGEST_NAME_IN_SUBJECT = 80


def obstacle(recipient: User, delivery: Delivery) -> str | None:
    is_member = recipient.memberships.filter(group__studies=delivery.study_id).exists()
    if not (is_member and recipient.is_active):
        return f"{recipient} is no longer a member of the group."
    if not settings.SENDS_MAIL:
        return "This server sends no mail. Its administrator can set ROCSERVICE_MAIL_URL."
    if not recipient.email:
        return f"{recipient} has no email address, and can give one on the Account page."
    return None


def send(delivery: Delivery) -> Outcome:
    recipient = cast(User, delivery.recipient)
    if words := obstacle(recipient, delivery):
        return outcomes.undeliverable(words)
    try:
        _hand_over(_letter(delivery, recipient))
    except smtplib.SMTPRecipientsRefused as error:
        [(code, _)] = error.recipients.values()
        return _refusal(code, "address")
    except smtplib.SMTPDataError as error:
        return _refusal(error.smtp_code, "message")
    except smtplib.SMTPResponseException as error:
        words = f"The mail server refused this server's sign-in or sender ({error.smtp_code})."
        return outcomes.outage(words)
    except OSError:
        return outcomes.outage("The mail server could not be reached, or broke off.")
    return outcomes.delivered("The mail server took it.")


def _letter(delivery: Delivery, recipient: User) -> EmailMessage:
    alert = delivery.payload["data"]
    context = {"alert": alert, "study": delivery.study, "has_link": bool(settings.PUBLIC_URL)}
    domain = str(settings.DEFAULT_FROM_EMAIL).rpartition("@")[2].encode("idna").decode()
    return EmailMessage(
        subject=f"Alert from the monitor {_on_one_line(alert['monitor_name'])}",
        body=render_to_string("deliveries/alert.txt", context),
        to=[recipient.email],
        headers={
            "Message-ID": f"<{delivery.pk}@{domain}>",
            "Date": format_datetime(delivery.created_at),
            "Auto-Submitted": "auto-generated",  # so that no out-of-office reply comes back
        },
    )


def _on_one_line(name: str) -> str:
    """A mail program would decode what follows "=?", and could find line breaks in it."""
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    return Truncator(" ".join(printable.split()).replace("=?", "= ?")).chars(
        LONGEST_NAME_IN_SUBJECT
    )


def _hand_over(letter: EmailMessage) -> None:
    backend = get_connection()
    try:
        backend.open()
        backend.send_messages([letter])
    finally:
        with suppress(OSError):  # a letter that was taken stays taken, however the goodbye goes
            backend.close()


def _refusal(code: int, what: str) -> Outcome:
    """The server's own words are left out, since they quote the address."""
    if code >= 500:
        return outcomes.refused(f"The mail server refused the {what} ({code}).")
    return outcomes.setback(f"The mail server put off the {what} ({code}).")
