"""A FHIR server on loopback: SMART Backend Services, Bulk Data export and search.

It holds its client to the specifications. `once` makes it misbehave.
"""

import gzip
import json
import secrets
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import jwt

CLIENT_ID = "registry-client"
DIAGNOSTICS = "Mrs Hildegard Quist, born 1931, could not be read"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes


@dataclass
class Answer:
    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)
    cut_at: int | None = None
    states_length: bool = True


def outcome(code, severity="error"):
    issue = {"severity": severity, "code": code, "diagnostics": DIAGNOSTICS}
    return {"resourceType": "OperationOutcome", "issue": [issue]}


def ndjson(resources):
    return b"".join(json.dumps(resource).encode() + b"\n" for resource in resources)


class FhirServer:
    def __init__(self, resources=(), tls=None):
        self.resources, self.deleted, self.outcomes = list(resources), [], []
        self.jwks = {"keys": []}
        self.transaction_time = "2024-07-01T02:00:00Z"
        self.capabilities = ["client-confidential-asymmetric", "permission-v2"]
        self.token_seconds, self.polls_needed = 300, 1
        self.per_file = self.files_per_page = 1000
        self.requires_token, self.packs, self.kick_off_method = True, False, "GET"
        self.outcome_key, self.link_version = "error", 1
        self.requests, self.tokens, self.exports, self.files = [], {}, {}, {}
        self.n_exports, self._used_jtis, self._faults = 0, set(), defaultdict(deque)

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"
        self.file_origin = self.origin
        self.base_url, self.token_url = f"{self.origin}/fhir", f"{self.origin}/token"
        threading.Thread(target=self._http.serve_forever, args=[0.005], daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def once(self, route, *faults):
        """Each is an answer, None for the proper one, or a function of the proper one."""
        self._faults[route].extend(faults)

    def seen(self, route):
        return [request for request in self.requests if _route(request) == route]

    def answer(self, request):
        self.requests.append(request)
        route = _route(request)
        fault = self._faults[route].popleft() if self._faults[route] else None
        if isinstance(fault, Answer):
            return fault
        is_open = route in ("discovery", "token") or (route == "file" and not self.requires_token)
        if not is_open and self._grant(request) is None:
            return Answer(401, outcome("expired"))
        proper = getattr(self, f"_{route}")(request)
        return (fault and fault(proper)) or proper

    def _discovery(self, request):
        return Answer(body={"token_endpoint": self.token_url, "capabilities": self.capabilities})

    def _token(self, request):
        form = {key: value for key, (value,) in parse_qs(request.body.decode()).items()}
        try:
            self._verify(request, form)
        except (AssertionError, KeyError, jwt.PyJWTError):
            return Answer(400, {"error": "invalid_client", "error_description": DIAGNOSTICS})
        token = f"bearer-{secrets.token_hex()}"
        self.tokens[token] = {"scope": form["scope"], "until": time.time() + self.token_seconds}
        grant = {"token_type": "bearer", "expires_in": self.token_seconds, "scope": form["scope"]}
        return Answer(body=grant | {"access_token": token})

    def _verify(self, request, form):
        assert request.headers["Content-Type"] == "application/x-www-form-urlencoded"
        assert form["grant_type"] == "client_credentials"
        kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
        assert form["client_assertion_type"] == kind
        header = jwt.get_unverified_header(form["client_assertion"])
        assert header["typ"] == "JWT"
        claims = jwt.decode(
            form["client_assertion"],
            jwt.PyJWK({key["kid"]: key for key in self.jwks["keys"]}[header["kid"]]).key,
            ["ES384", "RS384"],
            audience=self.token_url,
            issuer=CLIENT_ID,
            subject=CLIENT_ID,
            options={"require": ["exp", "jti", "sub"]},
        )
        assert claims["exp"] <= time.time() + 300
        assert claims["jti"] not in self._used_jtis
        self._used_jtis.add(claims["jti"])

    def _grant(self, request):
        grant = self.tokens.get(request.headers.get("Authorization", "").removeprefix("Bearer "))
        return grant if grant and grant["until"] > time.time() else None

    def _kick_off(self, request):
        if request.method != self.kick_off_method:
            return Answer(405, outcome("not-supported"))
        wanted = request.headers.get("Prefer"), request.headers.get("Accept")
        if wanted != ("respond-async", "application/fhir+json"):
            return Answer(400, outcome("invalid"))
        if request.method == "GET":
            types = request.query["_type"][0].split(",")
        else:
            given = json.loads(request.body)["parameter"]
            types = [each["valueString"] for each in given if each["name"] == "_type"]
        if not all(f"system/{kind}." in self._grant(request)["scope"] for kind in types):
            return Answer(403, outcome("forbidden"))
        self.n_exports += 1
        job = secrets.token_hex()
        self.exports[job] = {"polls": 0, "items": self._write_files(job, types)}
        return Answer(202, headers={"Content-Location": f"{self.origin}/status/{job}"})

    def _write_files(self, job, types):
        groups = [("output", kind, self._of_type(kind)) for kind in types]
        groups += [("deleted", "Bundle", self.deleted)]
        groups += [(self.outcome_key, "OperationOutcome", self.outcomes)]
        items = []
        for role, kind, resources in groups:
            for start in range(0, len(resources), self.per_file):
                path, some = f"/file/{job}/{len(items)}", resources[start : start + self.per_file]
                self.files[path] = ndjson(some)
                items.append((role, path, {"type": kind, "count": len(some)}))
        return items

    def _status(self, request):
        export = self.exports.get(request.path.split("/")[2])
        if export is None:
            return Answer(404, outcome("not-found"))
        export["polls"] += 1
        if export["polls"] <= self.polls_needed:
            return Answer(202, headers={"X-Progress": DIAGNOSTICS})
        manifest = {"transactionTime": self.transaction_time, "output": [], self.outcome_key: []}
        start = int(request.query.get("from", [0])[0])
        end = start + self.files_per_page
        for number, (role, path, item) in enumerate(export["items"]):
            if start <= number < end or role == "error":  # which 3.0.0 repeats on each page
                url = f"{self.file_origin}{path}?signature={self.link_version}"
                manifest.setdefault(role, []).append(item | {"url": url})
        if end < len(export["items"]):
            url = f"{self.origin}{request.path}?from={end}"
            manifest["link"] = [{"relation": "next", "url": url}]
        return Answer(body=manifest | {"requiresAccessToken": self.requires_token})

    def _delete(self, request):
        found = self.exports.pop(request.path.split("/")[2], None)
        return Answer(202) if found else Answer(404, outcome("not-found"))

    def _file(self, request):
        if request.query["signature"] != [str(self.link_version)]:
            return Answer(403, b"<Error>Request has expired</Error>")
        if self.packs and "gzip" in request.headers["Accept-Encoding"]:
            return Answer(
                200, gzip.compress(self.files[request.path]), {"Content-Encoding": "gzip"}
            )
        return Answer(body=self.files[request.path])

    def _search(self, request):
        kind, start = request.path.split("/")[2], int(request.query.get("from", [0])[0])
        matches, end = self._of_type(kind), start + self.per_file
        found = matches[start:end] + (self._of_type("Patient")[:1] if kind != "Patient" else [])
        entries = [{"resource": resource} for resource in found + self.outcomes]
        links = [{"relation": "self", "url": f"{self.origin}{request.path}"}]
        if end < len(matches):
            links.append({"relation": "next", "url": f"{self.origin}{request.path}?from={end}"})
        page = {"resourceType": "Bundle", "total": len(matches), "link": links, "entry": entries}
        return Answer(body=page)

    def _of_type(self, kind):
        return [resource for resource in self.resources if resource["resourceType"] == kind]


def _route(request):
    if request.method == "DELETE":
        return "delete"
    if request.path.endswith("/.well-known/smart-configuration"):
        return "discovery"
    if request.path.endswith("/$export"):
        return "kick_off"
    return {"fhir": "search"}.get(first := request.path.split("/")[1], first)


def _handler(server):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url, body = (
                urlsplit(self.path),
                self.rfile.read(int(self.headers["Content-Length"] or 0)),
            )
            request = Request(self.command, url.path, parse_qs(url.query), dict(self.headers), body)
            answer = server.answer(request)
            content = answer.body
            if not isinstance(content, bytes):
                content = json.dumps(content, indent=1).encode()
            length = {"Content-Length": len(content)} if answer.states_length else {}
            self.send_response(answer.status)
            for name, value in (answer.headers | length).items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(content[: answer.cut_at])

        do_GET = do_POST = do_DELETE = respond  # noqa: N815

        def log_message(self, *_):
            pass

    return Handler
