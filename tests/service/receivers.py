"""Real servers on loopback that take webhooks and mail, and misbehave when they are told to."""

import email
import email.policy
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import standardwebhooks
from aiosmtpd.controller import Controller
from django.db.models.functions import Now

from analyses import tasks
from analyses.deliveries import lanes
from analyses.models import Delivery, Lane
from benchmarks.processes import free_port


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes

    def verified(self, secret):
        return standardwebhooks.Webhook(secret).verify(self.body, self.headers)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.received.append(Received(self.path, dict(self.headers), body))
        with suppress(OSError):  # the client may have given up
            (self.server.script.pop(0) if self.server.script else answer(204))(self)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    """Answers with the steps of its `script`, and then with 204."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.received, self.script, self.n_connections = [], [], 0
        self.closing = threading.Event()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def verify_request(self, *_):
        self.n_connections += 1
        return True

    @property
    def ids(self):
        return [request.headers["webhook-id"] for request in self.received]


def self_signed(folder):
    """For a server on loopback: its TLS context, and the file that makes it trusted."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=ours"
    command += " -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    return tls, str(certificate)


@contextmanager
def receiving(tls=None):
    with Receiver(tls) as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def answer(status, body=b"", headers=()):
    def step(handler):
        handler.send_response(status)
        for name, value in ({"Content-Length": len(body)} | dict(headers)).items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(body)

    return step


def raw(content):
    return lambda handler: handler.wfile.write(content)


def drip(opening):
    def step(handler):
        handler.wfile.write(opening)
        while not handler.server.closing.wait(0.01):
            handler.wfile.write(b"x")

    return step


def hang(handler):
    handler.server.closing.wait()


class Mailbox:
    """Gives the replies of its `script` to recipients, and then takes them."""

    def __init__(self):
        self.letters, self.script = [], []
        self.port = free_port()

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if self.script:
            return self.script.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.letters.append((envelope.rcpt_tos, letter))
        return "250 OK"


@contextmanager
def taking_mail():
    mailbox = Mailbox()
    server = Controller(mailbox, "127.0.0.1", mailbox.port, server_hostname="mail.test")
    server.start()
    try:
        yield mailbox
    finally:
        server.stop()


def send_all():
    """Play the outbound worker."""
    while lanes.ready().exists():
        tasks.send_next()


def let_time_pass():
    """Until every pause, rest and lease is over."""
    Lane.objects.update(free_at=Now())
    Delivery.objects.update(due_at=Now())
