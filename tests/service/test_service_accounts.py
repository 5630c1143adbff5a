import pytest

from analyses.models import User
from analyses.services import service_accounts
from analyses.services.errors import Forbidden
from analyses.services.sign_in_links import issue_link
from analyses.services.users import ensure_user
from stats_engine import InputError
from tests.service.api import Caller, refusal, work
from tests.service.examples import SPEC
from tests.service.holdings import unchanged


@pytest.fixture
def account(owner, group):
    return owner.create(f"groups/{group}/service-accounts/", {"name": "owner", "role": "analyst"})


@pytest.fixture
def robot(owner, account):
    token = owner.create(f"service-accounts/{account['id']}/tokens/", {"name": "Nightly"})
    return Caller(User.objects.get(username=token["user"]), token["secret"])


def test_deactivating_ends_all_tokens_and_provenance_keeps_the_name(
    owner, group, study, dataset, account, robot
):
    analysis = robot.create(f"studies/{study}/analyses/", SPEC)["id"]
    work()
    path = f"service-accounts/{account['id']}/"
    for _ in range(2):
        assert owner.call("POST", f"{path}deactivate/").json()["role"] is None

    refusal(robot.call("GET", "studies/"), 401)
    assert [token["status"] for token in owner.read(f"{path}tokens/")["results"]] == ["revoked"]
    assert "deactivated" in refusal(owner.call("POST", f"{path}tokens/", {"name": "a"}), 409)
    assert owner.read(f"analyses/{analysis}/")["provenance"]["created_by"] == account["user"]
    assert account["user"] not in str(owner.read(f"groups/{group}/members/"))
    again = owner.create(f"groups/{group}/service-accounts/", {"name": "owner"})
    assert again["user"] != account["user"]


def test_it_stays_in_its_group_and_below_the_owners(cast, group, account, robot):
    other = cast.outsider.create("groups/", {"name": "Other"})["id"]
    member = f"members/{account['member']}/"
    with unchanged():
        refusal(robot.call("POST", "groups/", {"name": "Mine"}), 403)
        refusal(robot.call("POST", "tokens/", {"name": "Spare"}), 403)
        refusal(
            cast.outsider.call("POST", f"groups/{other}/members/", {"user": account["user"]}), 400
        )
        refusal(cast.owner.call("PATCH", member, {"role": "owner"}), 409)
        for caller in (robot, cast.owner):
            assert "deactivate" in refusal(caller.call("DELETE", member), 409)
        with pytest.raises(Forbidden, match="cannot sign in"):
            issue_link(robot.user)
    assert not robot.user.has_usable_password()
    assert cast.owner.call("PATCH", member, {"role": "viewer"}).json()["is_service"] is True
    refusal(robot.call("POST", "studies/", {"group": group, "name": "New"}), 403)


def test_its_token_is_for_no_study_of_its_owners_other_groups(owner, account):
    other = owner.create("groups/", {"name": "Other"})["id"]
    study = owner.create("studies/", {"group": other, "name": "Other"})["id"]
    path = f"service-accounts/{account['id']}/tokens/"
    refusal(owner.call("POST", path, {"name": "a", "study": study}), 404)


def test_its_name_is_no_persons_and_is_free_for_other_groups(cast, group, account):
    assert account["user"].startswith("service:owner:")
    with pytest.raises(InputError):
        ensure_user(account["user"])
    other = cast.outsider.create("groups/", {"name": "Other"})["id"]
    cast.outsider.create(f"groups/{other}/service-accounts/", {"name": "owner"})
    path = f"groups/{group}/service-accounts/"
    assert "already" in refusal(cast.owner.call("POST", path, {"name": "OWNER"}), 409)


def test_a_bad_account_or_one_too_many_is_refused(owner, group, account, monkeypatch):
    path = f"groups/{group}/service-accounts/"
    for body in [{"name": "a", "role": "owner"}, {"name": "a:b"}, {"name": "a\n"}, {"name": ""}]:
        refusal(owner.call("POST", path, body), 400)
    monkeypatch.setattr(service_accounts, "MOST_ACTIVE", 1)
    assert "Deactivate one" in refusal(owner.call("POST", path, {"name": "b"}), 409)
