"""One-time sign-in links. Only the operator issues them: no page or API call may."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from analyses.models import SignInLink, User, writing
from analyses.services import audit
from analyses.services.errors import Forbidden, Missing
from analyses.services.link_secrets import hashed, new_secret

LIFETIME = timedelta(minutes=30)
DEAD_LINK = (
    "This sign-in link does not work: it has been used, or has expired."
    " Ask whoever runs this service for a new one."
)


@writing()
def issue_link(user: User, *, then: str = "/") -> str:
    """Returns the link's path. `then` is the path of the page that it leads on to."""
    if user.is_service:
        raise Forbidden("A service account cannot sign in. It works with tokens.")
    if not user.is_active:
        raise Forbidden(f"The user {user.username} has been deactivated.")
    now, secret = timezone.now(), new_secret()
    SignInLink.objects.filter(expires_at__lte=now).delete()
    user.sign_in_links.create(secret_sha256=hashed(secret), then=then, expires_at=now + LIFETIME)
    audit.record_in_groups_of(user, audit.OPERATOR, "user.link_issued", user)
    return reverse("sign-in-link", args=[secret])


def open_link(secret: str) -> SignInLink:
    """What a link leads to. It changes nothing, so the page of a GET can use it."""
    links = SignInLink.objects.filter(expires_at__gt=timezone.now(), user__is_active=True)
    link = links.select_related("user").filter(pk=hashed(secret)).first()
    if link is None:
        raise Missing(DEAD_LINK)
    return link


@writing()
def redeem(secret: str) -> SignInLink:
    """Use a link up. The caller then signs its `user` in, and goes on to its `then`."""
    link = open_link(secret)
    n_deleted, _ = SignInLink.objects.filter(pk=link.pk).delete()
    if not n_deleted:  # another request was quicker
        raise Missing(DEAD_LINK)
    return link
