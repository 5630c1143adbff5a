"""An OpenID Connect provider on loopback, which vouches for whoever it is told to."""

import json
import secrets
import threading
import time
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

CLIENT_ID, CLIENT_SECRET = "roc", "known to the provider and the service"
GRACE = {"sub": "1906", "preferred_username": "grace", "email": "grace@hospital.test"}


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Endpoints)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.person, self.audience, self.asked = GRACE, CLIENT_ID, {}

    @property
    def variables(self):
        return {
            "ROCSERVICE_OIDC_URL": self.url,
            "ROCSERVICE_OIDC_CLIENT_ID": CLIENT_ID,
            "ROCSERVICE_OIDC_CLIENT_SECRET": CLIENT_SECRET,
            "ROCSERVICE_OIDC_NAME": "St Mary",
        }


class Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        if address.path == "/authorize":
            asked, code = dict(parse_qsl(address.query)), secrets.token_hex()
            provider.asked[code] = asked
            back = urlencode({"code": code, "state": asked["state"]})
            self.reply({}, 302, Location=f"{asked['redirect_uri']}?{back}")
        elif address.path == "/userinfo":
            self.reply(provider.person | {"email_verified": True})
        else:
            self.reply(
                {
                    "issuer": provider.url,
                    "authorization_endpoint": f"{provider.url}/authorize",
                    "token_endpoint": f"{provider.url}/token",
                    "userinfo_endpoint": f"{provider.url}/userinfo",
                    "jwks_uri": f"{provider.url}/keys",
                }
            )

    def do_POST(self):
        provider = self.server
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge = urlsafe_b64encode(sha256(sent["code_verifier"].encode()).digest()).decode()
        asked = provider.asked.pop(sent["code"], {})
        is_same_client = asked.get("code_challenge") == challenge.rstrip("=")
        if not is_same_client or sent["client_secret"] != CLIENT_SECRET:
            self.reply({"error": "invalid_grant"}, 400)
            return
        claims = {"iss": provider.url, "aud": provider.audience, "exp": time.time() + 600}
        identity = jwt.encode(provider.person | claims, provider.key, "ES256")
        self.reply({"access_token": secrets.token_hex(), "id_token": identity})

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
