from typing import Any

from django.contrib.auth.backends import ModelBackend


def may_sign_in(user: Any) -> bool:
    return bool(user.is_active and not user.is_service)


class PeopleOnly(ModelBackend):
    """Django asks at every request, so a session ends as soon as its user is deactivated."""

    def user_can_authenticate(self, user: Any) -> bool:
        return may_sign_in(user)
