"""A group with one object of each kind, and ways to tell that a refusal gave nothing away."""

import re
import socket
from contextlib import contextmanager
from unittest.mock import patch

from django.apps import apps
from django.core import serializers

from analyses.models import Monitor, ResearchGroup
from analyses.services import sizes
from analyses.services.invitations import NewInvitation, invite
from analyses.services.users import ensure_user
from tests.service.api import delivered, work
from tests.service.examples import FHIR_SOURCE, REFERENCE, SPEC, TABLE, UUID

# The one host that tests list by default: a port that this process holds, and never opens.
_held = socket.socket()
_held.bind(("127.0.0.1", 0))
LISTED_HOST = f"http://127.0.0.1:{_held.getsockname()[1]}"


def furnish(owner, group, name):
    """Returns ids by the first word of their address."""

    def create(path, **body):
        return owner.create(path, body)["id"]

    study = create("studies/", group=group, name=name)
    within = f"studies/{study}"
    account = create(f"groups/{group}/service-accounts/", name="robot")
    invited = invite(
        actor=owner.user, group=ResearchGroup.objects.get(pk=group), details=NewInvitation()
    )
    webhook = create(f"{within}/webhooks/", url=f"{LISTED_HOST}/{name}")
    owner.call("PUT", f"{within}/source/", FHIR_SOURCE | {"base_url": LISTED_HOST})
    ids = {
        "methods": "roc",
        "groups": group,
        "members": create(f"groups/{group}/members/", user=ensure_user(name).username),
        "invitations": str(invited.invitation.pk),
        "service-accounts": account,
        "tokens": create(f"service-accounts/{account}/tokens/", name=name),
        "studies": study,
        "datasets": owner.upload(study, TABLE).json()["id"],
        "pulls": create(f"{within}/pulls/"),
        "recipes": create(f"{within}/recipes/", name=name),
        "markers": create(f"{within}/markers/", name=name, column="score"),
        "reference-standards": create(f"{within}/reference-standards/", name=name, **REFERENCE),
        "webhooks": webhook,
        "deliveries": create(f"webhooks/{webhook}/test/"),
        "analyses": create(f"{within}/analyses/", **SPEC),
    }
    work()
    return ids | monitoring(owner, ids)


def monitoring(owner, ids):
    """A monitor with a held run and its alert, written directly so that no version is added."""
    made = owner.create(f"studies/{ids['studies']}/monitors/", {"name": "Watch", "spec": SPEC})
    monitor = Monitor.objects.get(pk=made["id"])
    run = monitor.runs.create(
        number=1,
        plan=monitor.plan,
        trigger="new_data",
        state="held",
        dataset=monitor.plan.dataset,
        profile=monitor.plan.profile,
        findings=["It is odd."],
        created_by=owner.user,
    )
    alert = monitor.alerts.create(kind="no_data", key="quiet", message="Nothing came.")
    note = owner.create(f"monitors/{monitor.pk}/notes/", {"period": "2024-03", "text": "New assay"})
    rows = {"monitors": monitor.pk, "monitor-runs": run.pk, "alerts": alert.pk, "notes": note["id"]}
    return {kind: str(pk) for kind, pk in rows.items()}


def unfinished_jobs(owner, ids):
    other_study = owner.create("studies/", {"group": ids["groups"], "name": "Other"})["id"]
    with patch.object(sizes, "MOST_BYTES", 0):
        importing = owner.upload(other_study, TABLE).json()
    queued = owner.create(f"studies/{ids['studies']}/analyses/", SPEC)
    return {"datasets/*/cancel/": importing["id"], "analyses/*/cancel/": queued["id"]}


@contextmanager
def unchanged(but=None):
    """Nothing is written to any table, and no worker is woken."""
    delivered()
    before = _everything_stored(but)
    yield
    assert _everything_stored(but) == before
    assert delivered() == []


def disguised(reply):
    """All that a caller learns from a reply, except the ids, which are the caller's own words."""
    headers = {name: value for name, value in reply.items() if name != "X-Request-ID"}
    return reply.status_code, headers, re.sub(UUID, "", reply.text)


def _everything_stored(but):
    models = apps.get_app_config("analyses").get_models()
    return [
        serializers.serialize("json", model.objects.order_by("pk"), fields=_lasting_fields(model))
        for model in models
        if model.__name__ != but
    ]


def _lasting_fields(model):
    """A token has been used even by a call that is refused."""
    return [field.name for field in model._meta.fields if field.name != "last_used_at"]
