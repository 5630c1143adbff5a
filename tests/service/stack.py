"""docker-compose.yml without Docker: its commands and settings, run as plain processes.

Only addresses change. Each service listens on a free loopback port, in place of its own host.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis
import yaml

from tests.needs import CHECKOUT, require
from tests.service.servers import PATIENCE, Client, Process, environment, free_port

COMPOSE_FILE = CHECKOUT / "docker-compose.yml"
DOT_ENV = {
    "POSTGRES_PASSWORD": "only-for-tests",
    "ROCSERVICE_SECRET_KEY": "only-for-tests",
    "ROCSERVICE_ANALYSIS_THREADS": "1",
    "ROCSERVICE_LEASE_SECONDS": "4",
}


def read_services():
    def fill(match):
        name, operator, fallback = match.groups()
        return DOT_ENV[name] if operator == "?" else DOT_ENV.get(name, fallback)

    text = re.sub(r"\$\{(\w+):([-?])(.*?)\}", fill, COMPOSE_FILE.read_text())
    return yaml.safe_load(text)["services"]


def postgres_programs():
    """Debian and Ubuntu keep the server's programs off the PATH."""
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    require(found, "PostgreSQL's server is not installed")
    return found[-1].resolve().parent


class Stack:
    def __init__(self, logs):
        require(shutil.which("redis-server"), "redis-server is not installed")
        self.postgres_bin = postgres_programs()
        self.logs = logs
        self.services = read_services()
        self.ports = {name: free_port() for name in ("postgres", "redis", "web")}
        self.processes = {}
        # PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
        self.cluster = Path(tempfile.mkdtemp(prefix="rocservice-postgres-"))
        self.as_postgres = {"cwd": self.cluster}
        if os.geteuid() == 0:
            shutil.chown(self.cluster, "nobody")
            self.as_postgres["user"] = "nobody"

    def up(self):
        self._create_database()
        self.start_redis()
        self.run(*self.command("migrate"))
        for name, service in self.services.items():
            if "build" in service and name != "migrate":
                self.start(name)
        self.url = f"http://127.0.0.1:{self.ports['web']}"
        self.processes["web"].wait_until(Client(self.url).is_healthy)
        self.client = Client(self.url, self.run("rocservice", "token", "ada").strip())

    def down(self):
        for name in self.processes.keys() - {"postgres"}:
            self.processes[name].kill()
        if "postgres" in self.processes:
            self.processes["postgres"].stop(signal.SIGQUIT)
        shutil.rmtree(self.cluster)

    def command(self, name):
        return shlex.split(self._on_loopback(self.services[name]["command"]))

    def settings(self, name="web"):
        given = self.services[name]["environment"]
        return {key: self._on_loopback(str(value)) for key, value in given.items()}

    def start(self, name):
        settings = environment(**self.settings(name), TMPDIR=str(self.logs))
        self._spawn(name, self.command(name), env=settings, cwd=self.logs)

    def run(self, *command):
        """Like `docker compose run web ...`."""
        done = subprocess.run(
            command,
            env=environment(**self.settings()),
            cwd=CHECKOUT,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def query(self, sql, *parameters, database="rocservice"):
        url = self.settings()["ROCSERVICE_DATABASE_URL"]
        with psycopg.connect(url, dbname=database, autocommit=True) as connection:
            cursor = connection.execute(sql, parameters or None)
            return cursor.fetchall() if cursor.description else None

    def start_redis(self):
        address = ["--bind", "127.0.0.1", "--port", str(self.ports["redis"])]
        process = self._spawn("redis", [*self.command("redis"), *address], cwd=self.logs)
        process.wait_until(self._redis_answers)

    def start_postgres(self):
        program, *flags = self.command("postgres")
        place = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.ports["postgres"]), "-k", ""]
        command = [self.postgres_bin / program, *flags, *place]
        self._spawn("postgres", command, **self.as_postgres).wait_until(self._postgres_answers)

    def _create_database(self):
        given = self.services["postgres"]["environment"]
        password_file = self.cluster / "password"
        password_file.write_text(given["POSTGRES_PASSWORD"])
        password_file.chmod(0o644)
        command = [self.postgres_bin / "initdb", "data", "--no-sync", "--encoding=UTF8"]
        command += ["--no-locale", "--auth=scram-sha-256", "--pwfile=password"]
        command += ["--username", given["POSTGRES_USER"]]
        subprocess.run(command, check=True, capture_output=True, **self.as_postgres)
        self.start_postgres()
        self.query(f"CREATE DATABASE {given['POSTGRES_DB']}", database="postgres")

    def _spawn(self, name, command, **options):
        self.processes[name] = Process(command, self.logs / f"{name}.log", **options)
        return self.processes[name]

    def _on_loopback(self, text):
        addresses = {"postgres:5432": "postgres", "redis:6379": "redis", "0.0.0.0:8000": "web"}
        for address, name in addresses.items():
            text = text.replace(address, f"127.0.0.1:{self.ports[name]}")
        return text

    def _postgres_answers(self):
        try:
            return self.query("SELECT 1", database="postgres")
        except psycopg.OperationalError:
            return False

    def _redis_answers(self):
        try:
            with redis.Redis("127.0.0.1", self.ports["redis"], retry=None) as server:
                return server.ping()
        except redis.ConnectionError:
            return False
