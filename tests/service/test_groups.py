import pytest

from analyses.models import Membership
from tests.service.api import refusal, together


@pytest.fixture
def members(owner, group):
    listed = owner.read(f"groups/{group}/members/")["results"]
    return {member["user"]: f"members/{member['id']}/" for member in listed}


def test_a_groups_creator_owns_it(owner):
    group = owner.create("groups/", {"name": "  Größe <b> "})
    assert group["name"] == "Größe <b>"
    (member,) = owner.read(f"groups/{group['id']}/members/")["results"]
    assert (member["user"], member["role"]) == ("owner", "owner")


def test_a_member_sees_the_study_from_being_added_until_being_removed(cast, group, study):
    member = cast.owner.create(f"groups/{group}/members/", {"user": "outsider"})
    assert member["role"] == "viewer"
    assert cast.outsider.read(f"studies/{study}/")["name"] == "Stroke"

    assert cast.owner.call("DELETE", f"members/{member['id']}/").status_code == 204
    refusal(cast.outsider.call("GET", f"studies/{study}/"), 404)


def test_a_new_role_takes_effect(cast, study, members):
    assert (
        cast.owner.call("PATCH", members["viewer"], {"role": "analyst"}).json()["role"] == "analyst"
    )
    edited = cast.viewer.call("PATCH", f"studies/{study}/", {"description": "Pilot"}).json()
    assert (edited["name"], edited["description"]) == ("Stroke", "Pilot")


def test_anybody_may_leave_but_not_promote_themselves(cast, members):
    refusal(cast.viewer.call("PATCH", members["viewer"], {"role": "owner"}), 403)
    assert cast.viewer.call("DELETE", members["viewer"]).status_code == 204


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"user": "nobody"}, 400, "Invite"),
        ({"user": "viewer"}, 409, "already"),
        ({"user": "outsider", "role": "admin"}, 400, "analyst"),
    ],
)
def test_a_bad_member_is_refused(owner, group, body, status, cause):
    assert cause in refusal(owner.call("POST", f"groups/{group}/members/", body), status)


@pytest.mark.parametrize(("verb", "body"), [("DELETE", None), ("PATCH", {"role": "viewer"})])
def test_the_last_owner_stays(owner, members, verb, body):
    assert "needs an owner" in refusal(owner.call(verb, members["owner"], body), 409)
    assert owner.read(members["owner"])["role"] == "owner"


def test_two_owners_cannot_both_leave_at_once(cast, members):
    cast.owner.call("PATCH", members["analyst"], {"role": "owner"})
    replies = together(
        lambda: cast.owner.call("DELETE", members["owner"]),
        lambda: cast.analyst.call("DELETE", members["analyst"]),
    )
    assert sorted(reply.status_code for reply in replies) == [204, 409]
    assert Membership.objects.filter(role="owner").count() == 1
