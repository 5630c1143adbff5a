"""Calling the API, and playing the worker, inside the test's own process."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from analyses import tasks
from analyses.models import Queue
from analyses.services.users import issue_token
from rocservice.celery import app

ROOT = "/api/v1/"


class Caller:
    def __init__(self, user, secret=None):
        self.user = user
        secret = secret or (user and issue_token(user))
        self.headers = {"Authorization": f"Token {secret}"} if secret else {}

    def limited(self, **limits):
        """The same user, with a token that this one has issued."""
        return Caller(self.user, self.create("tokens/", {"name": "Limited", **limits})["secret"])

    @property
    def http(self):
        return Client(headers=self.headers)

    def call(self, verb, path, body=None, **headers):
        content = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
        return self.http.generic(verb, ROOT + path, content, "application/json", headers=headers)

    def read(self, path):
        reply = self.call("GET", path)
        assert reply.status_code == 200, reply.content
        return reply.json()

    def create(self, path, body=None, **headers):
        reply = self.call("POST", path, body, **headers)
        assert reply.status_code == 201, reply.content
        return reply.json()

    def send(self, study, content, **fields):
        """Upload, play the worker, and return what the upload's id has come to stand for."""
        reply = self.upload(study, content, **fields)
        assert reply.status_code in (200, 201), reply.content
        work()
        return self.read(f"datasets/{reply.json()['id']}/")

    def upload(self, study, content, name="table.csv", headers=None, to="datasets", **fields):
        form = {"file": SimpleUploadedFile(name, content), **fields}
        return self.http.post(f"{ROOT}studies/{study}/{to}/", form, headers=headers)


def refusal(reply, status):
    """The message of a reply that must be a refusal with this status."""
    assert reply.status_code == status, reply.content
    assert reply.json()["error"].keys() == {"code", "message"}
    return reply.json()["error"]["message"]


def delivered(*queues):
    """Take every message off the broker, and return the queues that they name."""
    named = []
    with app.connection_for_read() as broker:
        channel = broker.default_channel
        for queue in queues or Queue.values:
            while message := channel.basic_get(queue, no_ack=True):
                arguments, keywords, _ = message.decode()
                assert (arguments, keywords) == ([queue], {})
                named.append(Queue(queue))
    return named


def work():
    while queues := delivered():
        for queue in queues:
            tasks.run_next(queue)


def together(*steps):
    """Start each step at the same moment, in its own thread and on its own connection."""
    start = Barrier(len(steps))

    def run(step):
        try:
            connection.ensure_connection()
            start.wait()
            return step()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(steps)) as pool:
        return list(pool.map(run, steps))
