"""A scratch `rocservice serve`, and a client for it."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests

ROCSERVICE = Path(sys.executable).with_name("rocservice")


class Server:
    def __init__(self, url: str, token: str, pid: int) -> None:
        self.url, self.pid, self.http = url, pid, requests.Session()
        self.http.trust_env = False
        self.http.headers["Authorization"] = f"Token {token}"

    def get(self, path: str) -> Any:
        return self._call("GET", path)

    def post(self, path: str, **body: Any) -> Any:
        return self._call("POST", path, **body)

    def new_study(self, name: str) -> str:
        """Its path."""
        group = self.post("groups/", json={"name": name})["id"]
        return f"studies/{self.post('studies/', json={'group': group, 'name': name})['id']}"

    def _call(self, verb: str, path: str, **body: Any) -> Any:
        reply = self.http.request(verb, f"{self.url}api/v1/{path}", **body)
        reply.raise_for_status()
        return reply.json()


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    place = ["--data-dir", str(folder)]
    token = subprocess.check_output([ROCSERVICE, "token", "benchmark", *place], text=True).strip()
    command = [str(ROCSERVICE), "serve", "--port", "0", *place]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            [url] = re.findall(r"http://\S+", process.stdout.readline() if process.stdout else "")
            yield Server(url, token, process.pid)
        finally:
            process.terminate()
