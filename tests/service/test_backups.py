"""Backups inside the test's own process. test_operating.py moves them between the set-ups."""

import json
import stat
import zipfile
from threading import Thread

import pytest
from allauth.account.models import EmailAddress
from allauth.mfa.totp.internal.auth import TOTP
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.contrib.sessions.backends.db import SessionStore
from django.core.management import call_command
from django.db import IntegrityError, connection

from analyses import storage
from analyses.jobs import lifecycle, recovery
from analyses.models import Analysis, AuditEntry, Queue, Unit, User
from analyses.services.sign_in_links import issue_link
from rocservice import backups, migration_state
from rocservice.backups import archive, tables
from rocservice.installation import Unusable
from tests.service.api import Caller, delivered, together, work
from tests.service.examples import TABLE
from tests.service.holdings import furnish
from tests.service.test_migrations import STORED, fill, old_models  # noqa: F401 - a fixture


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


def empty_the_installation():
    call_command("flush", interactive=False)
    delivered()


def stored():
    """As the database holds it, past any field's conversion."""
    with connection.cursor() as cursor:
        return {
            name: sorted(map(repr, cursor.execute(f"SELECT * FROM {name}").fetchall()))
            for name in (m._meta.db_table for m in apps.get_models(include_auto_created=True))
        }


def rewrite(file, change):
    """A ZIP that is sound in itself, with other contents."""
    with zipfile.ZipFile(file) as old:
        members = {name: old.read(name) for name in old.namelist()}
    members[archive.MANIFEST] = json.loads(members[archive.MANIFEST])
    change(members)
    members[archive.MANIFEST] = json.dumps(members[archive.MANIFEST])
    with zipfile.ZipFile(file, "w") as new:
        for name, content in members.items():
            new.writestr(name, content)


def test_every_value_of_every_table_comes_back_but_no_session(owner, group, client, settings, file):
    ids = furnish(owner, group, "Größe")
    second = owner.send(ids["studies"], TABLE + b"good,7,1,low,j\n")
    assert owner.call("POST", f"datasets/{second['id']}/reruns/").json()["results"][0]["new"]
    issue_link(owner.user)
    TOTP.activate(owner.user, "JBSWY3DPEHPK3PXP")
    SocialAccount.objects.create(user=owner.user, provider="sso", uid="1", extra_data={"é": [1]})
    EmailAddress.objects.create(user=owner.user, email="owner@example.org")
    client.force_login(owner.user)
    before = stored()
    backups.save(file)
    empty_the_installation()
    SessionStore().create()  # a visit to the sign-in page does not make an installation full
    backups.restore(file)

    assert stored() == before | {"django_session": []}
    assert client.cookies[settings.SESSION_COOKIE_NAME].value.encode() not in file.read_bytes()
    with pytest.raises(IntegrityError, match="append-only"):
        AuditEntry.objects.update(action="nothing")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert owner.send(ids["studies"], TABLE + b"good,0,1,low,i\n")["version"] == 3


def test_a_backup_shows_one_moment_and_holds_up_no_writer(owner, submit, file, monkeypatch):
    def submit_and_read(model, read=tables.read):
        together(submit)
        return read(model)

    first = submit()
    monkeypatch.setattr(tables, "read", submit_and_read)
    manifest = backups.save(file)
    assert Analysis.objects.count() == 1 + len(manifest.tables)
    empty_the_installation()
    backups.restore(file)
    assert [str(unit.analysis_id) for unit in Unit.objects.all()] == [first]


def test_emptying_sqlites_log_during_a_backup_holds_up_no_writer(submit, file, monkeypatch):
    def save_while_others_write(model, read=tables.read):
        if model._meta.model_name == "unit":
            together(submit)
            flushing.start()
            together(lambda: [submit() for _ in range(3)])
            assert flushing.is_alive() or connection.vendor != "sqlite"
        return read(model)

    flushing = Thread(target=together, args=[storage.flush_deleted])
    monkeypatch.setattr(tables, "read", save_while_others_write)
    backups.save(file)
    flushing.join()


def test_unfinished_jobs_run_unless_the_secret_key_is_needed_and_new(
    owner, study, submit, file, settings, request
):
    running, queued = submit(), submit()
    lifecycle.claim_next(Queue.SHORT, "a worker of the old installation")
    request.getfixturevalue("on_worker")
    importing = owner.upload(study, TABLE + b"good,0,1,low,i\n").json()["id"]
    backups.save(file)
    empty_the_installation()
    settings.SECRET_KEY = "that of the new installation"
    backups.restore(file)
    recovery.reconcile()
    work()

    for analysis in (running, queued):
        assert owner.read(f"analyses/{analysis}/")["status"] == "succeeded"
    assert not Unit.objects.filter(n_lost__gt=0).exists()
    assert "Send it again" in owner.read(f"datasets/{importing}/")["error"]["message"]


def test_a_backup_of_the_first_release_is_upgraded(old_models, file):  # noqa: F811
    _, _, finished, unfinished = fill(old_models)
    assert backups.save(file).migrations < migration_state.known()
    call_command("migrate", verbosity=0)
    empty_the_installation()
    backups.restore(file)
    recovery.reconcile()
    ada = Caller(User.objects.get())
    again = ada.create(f"analyses/{finished}/reproduce/")["id"]
    work()

    assert ada.read(f"analyses/{again}/")["reproduces"]["identical"] is True
    for analysis in unfinished:
        assert ada.read(f"analyses/{analysis}/")["result"] == STORED["answer"]["result"]


def test_nothing_is_overwritten(cast, file):
    before = stored()
    backups.save(file)
    with pytest.raises(Unusable, match="exists already"):
        backups.save(file)
    with pytest.raises(Unusable, match="not empty"):
        backups.restore(file)
    assert stored() == before
    assert list(file.parent.iterdir()) == [file]


def test_a_restore_that_fails_late_leaves_the_installation_empty(group, file, monkeypatch):
    def read_all_but_users(model, read=tables.read):
        return [] if model._meta.model_name == "user" else read(model)

    monkeypatch.setattr(tables, "read", read_all_but_users)
    backups.save(file)
    empty_the_installation()
    before = stored()
    with pytest.raises(IntegrityError):
        backups.restore(file)
    assert stored() == before
    assert migration_state.applied() == migration_state.known()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda zip: zip["manifest.json"].update(format=2, tables=None), "newer release"),
        (lambda zip: zip["manifest.json"].update(release="10.0.0"), "newer release, 10.0.0"),
        (lambda zip: zip["manifest.json"]["migrations"].append(["analyses", "9_x"]), "9_x"),
        (lambda zip: zip.update(analyses_user=b""), "damaged"),
        (lambda zip: zip.pop("analyses_user"), "damaged"),
    ],
)
def test_a_newer_or_altered_backup_is_refused(cast, file, change, cause):
    backups.save(file)
    rewrite(file, change)
    with pytest.raises(Unusable, match=cause):
        backups.restore(file)


def test_a_wrong_byte_anywhere_is_noticed_or_harmless(cast, file):
    manifest, whole = backups.save(file), file.read_bytes()
    for place in range(0, len(whole), 29):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        try:
            found = archive.verify(file)
        except Unusable:
            continue
        assert found == manifest  # whose checksums held; ZIP has fields that nothing reads
    file.write_bytes(whole[:-100])
    with pytest.raises(Unusable, match="damaged"):
        archive.verify(file)
