"""Real processes on free loopback ports, and a client for them."""

import os
import random
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import requests

BIN = Path(sys.executable).parent
PATIENCE = 240  # seconds; only ever reached by a failure, and generous enough to compile kernels

# Each is given once. They lie below those of outgoing connections, so a restart finds them free.
_ports = iter(random.SystemRandom().sample(range(20_000, 32_000), 1000))


def free_port():
    while True:
        port = next(_ports)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return outcome


def environment(**settings):
    """The developer's own installation, and any proxy, stay out of the tests."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("ROCSERVICE_", "DJANGO_", "CELERY_"))
    }
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    own = {"PATH": path, "no_proxy": "127.0.0.1", "ROCSERVICE_ANALYSIS_THREADS": "1"}
    return inherited | own | settings


class Process:
    """A command in a process group of its own, with its output in a file."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open("wb") as output:
            self.popen = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **options,
            )

    def wait_until(self, condition):
        def holds():
            assert self.popen.poll() is None, self.log.read_text()
            return condition()

        return eventually(holds)

    def stop(self, how):
        self.popen.send_signal(how)
        return self.popen.wait(PATIENCE)

    def kill(self):
        if self.popen.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.popen.pid, signal.SIGKILL)
            self.popen.wait()


class Client:
    def __init__(self, url, token=None):
        self.url = url
        self.headers = {"Authorization": f"Token {token}"} if token else {}

    def request(self, verb, path, **options):
        with requests.Session() as http:
            http.trust_env = False
            return http.request(
                verb, self.url + path, headers=self.headers, timeout=PATIENCE, **options
            )

    def is_healthy(self):
        try:
            return self.request("GET", "/healthz").ok
        except requests.ConnectionError:
            return False

    def call(self, verb, path, **options):
        reply = self.request(verb, f"/api/v1/{path}", **options)
        assert reply.ok, reply.text
        return reply.json()

    def study_of(self, table):
        group = self.call("POST", "groups/", json={"name": "Group"})["id"]
        study = self.call("POST", "studies/", json={"group": group, "name": "Study"})["id"]
        self.call("POST", f"studies/{study}/datasets/", files={"file": ("table.csv", table)})
        return study

    def submit(self, study, spec):
        return self.call("POST", f"studies/{study}/analyses/", json=spec)["id"]

    def status(self, analysis):
        return self.call("GET", f"analyses/{analysis}/")["status"]

    def start(self, study, spec):
        """Submit, and return once a worker has claimed it."""
        analysis = self.submit(study, spec)
        eventually(lambda: self.status(analysis) != "queued")
        return analysis

    def finish(self, analysis):
        def final():
            reply = self.call("GET", f"analyses/{analysis}/?wait=10")
            return reply if reply["finished_at"] else None

        reply = eventually(final)
        assert reply["status"] == "succeeded", reply["error"]
        return reply

    def reproduce(self, analysis):
        return self.finish(self.call("POST", f"analyses/{analysis}/reproduce/")["id"])


class Embedded:
    def __init__(self, folder):
        self.folder = folder
        self.data_dir = folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None

    def command(self, *arguments):
        return [BIN / "rocservice", *arguments, "--data-dir", self.data_dir]

    def run(self, *arguments, **settings):
        return subprocess.run(
            self.command(*arguments),
            env=environment(**settings),
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def start(self, *flags):
        command = self.command("serve", "--port", str(self.port), *flags)
        self.process = Process(
            command, self.folder / "serve.log", env=environment(), cwd=self.folder
        )
        self.process.wait_until(lambda: self.url in self.output)

    @property
    def output(self):
        return self.process.log.read_text()

    def client(self):
        return Client(self.url, self.run("token", "ada").stdout.strip())

    def query(self, sql):
        with closing(sqlite3.connect(self.data_dir / "rocservice.sqlite3")) as database:
            return database.execute(sql).fetchall()

    def kill(self):
        if self.process:
            self.process.kill()
