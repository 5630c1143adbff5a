"""A client of the REST API, with a new connection for each request."""

from collections.abc import Mapping
from typing import Any

import requests

from benchmarks.processes import PATIENCE, eventually


class Client:
    def __init__(self, url: str, token: str | None = None) -> None:
        self.url = url
        self.headers = {"Authorization": f"Token {token}"} if token else {}

    def request(self, verb: str, path: str, **options: Any) -> requests.Response:
        with requests.Session() as http:
            http.trust_env = False
            http.headers.update(self.headers)
            return http.request(verb, self.url + path, timeout=PATIENCE, **options)

    def is_healthy(self) -> bool:
        try:
            return bool(self.request("GET", "/healthz").ok)
        except requests.ConnectionError:
            return False

    def call(self, verb: str, path: str, **options: Any) -> Any:
        reply = self.request(verb, f"/api/v1/{path}", **options)
        if not reply.ok:
            raise requests.HTTPError(reply.text, response=reply)
        return reply.json()

    def new_study(self) -> str:
        """In a new group."""
        return self.study_in(self.call("POST", "groups/", json={"name": "Group"})["id"])

    def study_in(self, group: str) -> str:
        return str(self.call("POST", "studies/", json={"group": group, "name": "Study"})["id"])

    def study_of(self, table: bytes) -> str:
        study = self.new_study()
        self.call(
            "POST", f"studies/{study}/datasets/?wait=60", files={"file": ("table.csv", table)}
        )
        return study

    def submit(self, study: str, spec: Mapping[str, Any], **options: Any) -> str:
        return str(self.call("POST", f"studies/{study}/analyses/", json=spec, **options)["id"])

    def status(self, analysis: str) -> str:
        return str(self.call("GET", f"analyses/{analysis}/")["status"])

    def start(self, study: str, spec: Mapping[str, Any]) -> str:
        """Submit, and return once a worker has claimed it."""
        analysis = self.submit(study, spec)
        eventually(lambda: self.status(analysis) != "queued")
        return analysis

    def cancel(self, analysis: str) -> Any:
        return self.call("POST", f"analyses/{analysis}/cancel/")

    def outcome(self, analysis: str) -> Any:
        def final() -> Any:
            reply = self.call("GET", f"analyses/{analysis}/?wait=10")
            return reply if reply["finished_at"] else None

        return eventually(final)

    def finish(self, analysis: str) -> Any:
        reply = self.outcome(analysis)
        if reply["status"] != "succeeded":
            raise RuntimeError(f"The analysis is {reply['status']}: {reply['error']}")
        return reply

    def reproduce(self, analysis: str) -> Any:
        return self.finish(self.call("POST", f"analyses/{analysis}/reproduce/")["id"])
