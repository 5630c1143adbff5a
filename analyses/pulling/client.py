"""Requests to one server, authorised as SMART Backend Services describes."""

import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from http import HTTPStatus
from typing import Annotated, Protocol
from urllib.parse import urlencode, urljoin, urlsplit

import jwt
import msgspec

from analyses.pulling import limits
from analyses.pulling.errors import Failed, Later
from analyses.pulling.keys import Key
from analyses.pulling.plan import Plan
from analyses.pulling.replies import Reply, parsed, trouble, unpacked
from rocservice import origins

JSON, FHIR_JSON = "application/json", "application/fhir+json"
REDIRECTS = (301, 302, 303, 307, 308)
ASSERTION_TYPE = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
ASSERTION_SECONDS = 240  # at most 300 on the server's clock, which may be behind ours
RENEWAL_SHARE = 0.8  # of a token's life
TOKEN_REFUSALS = {
    "invalid_client": "Check the client id, and that the public key is registered there.",
    "invalid_scope": "Have the client's scopes allowed there, or give the ones that it has.",
}


class Send(Protocol):
    """Makes one request to a listed host, and follows no redirect. Raises `Later` or `Failed`."""

    def __call__(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        within: timedelta,
    ) -> AbstractContextManager[Reply]: ...


class _Configuration(msgspec.Struct):
    token_endpoint: str
    capabilities: list[str] | None = None


class _Grant(msgspec.Struct):
    access_token: Annotated[str, msgspec.Meta(pattern=r"^[!-~]+\Z")]
    expires_in: float = 300


class _Refusal(msgspec.Struct):
    error: str


class Client:
    """Its tokens live only in its memory. `check` is called often, and raises to stop it."""

    def __init__(self, plan: Plan, key: Key, send: Send, check: Callable[[], None]) -> None:
        self.plan = plan
        self._key, self._send, self._check = key, send, check
        self._token, self._renew_at = "", 0.0

    @contextmanager
    def request(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None = None,
        *,
        with_token: bool = True,
        within: timedelta = limits.LONGEST_REQUEST,
    ) -> Iterator[Reply]:
        """Follows redirects. Once one has left the origin, the token stays behind for good."""
        headers = {"Accept-Encoding": "gzip", **headers}
        n_redirects, has_renewed = 0, False
        while n_redirects <= limits.MAX_REDIRECTS:
            self._check()
            bearer = self._authorisation_for(url) if with_token else {}
            with self._send(method, url, headers | bearer, body, within) as reply:
                if reply.status in REDIRECTS and "Location" in reply.headers:
                    target = resolved(reply.headers["Location"], url)
                    with_token = with_token and same_origin(url, target)
                    url, n_redirects = target, n_redirects + 1
                    if reply.status == HTTPStatus.SEE_OTHER:
                        method, body = "GET", None
                elif reply.status == HTTPStatus.UNAUTHORIZED and bearer and not has_renewed:
                    self._renew_at, has_renewed = 0.0, True
                else:
                    yield reply
                    return
        raise Failed("bad_reply", f"The server redirected over {limits.MAX_REDIRECTS} times.")

    def chunks(self, reply: Reply, most_bytes: int) -> Iterator[bytes]:
        n_bytes = 0
        for chunk in unpacked(reply):
            self._check()
            n_bytes += len(chunk)
            limits.fail_above(most_bytes, n_bytes, "bytes in one reply")
            yield chunk

    def content(self, reply: Reply) -> bytes:
        return b"".join(self.chunks(reply, limits.MAX_DOCUMENT_BYTES))

    def expect(self, status: HTTPStatus, reply: Reply, what: str) -> None:
        if reply.status != status:
            raise trouble(reply, self.content(reply), what)

    @cached_property
    def _configuration(self) -> _Configuration:
        url = f"{self.plan.base_url}/.well-known/smart-configuration"
        what = "the request for its SMART configuration"
        with self.request("GET", url, {"Accept": JSON}, with_token=False) as reply:
            if reply.status == HTTPStatus.NOT_FOUND:
                raise Failed(
                    "server_error",
                    "The server has no SMART configuration at this address. Check the base URL.",
                )
            self.expect(HTTPStatus.OK, reply, what)
            found = parsed(self.content(reply), _Configuration, what)
        return _Configuration(resolved(found.token_endpoint, url), found.capabilities)

    def _authorisation_for(self, url: str) -> dict[str, str]:
        self._refuse_downgrade(url)
        if (now := time.time()) >= self._renew_at:
            grant = self._ask_for_token()
            self._token, self._renew_at = grant.access_token, now + RENEWAL_SHARE * grant.expires_in
        return {"Authorization": f"Bearer {self._token}"}

    def _refuse_downgrade(self, url: str) -> None:
        """A plain host may be listed for another purpose, such as a webhook."""
        if (urlsplit(self.plan.base_url).scheme, urlsplit(url).scheme) == ("https", "http"):
            raise Failed(
                "bad_reply",
                "The server is reached by https, but gave an http:// address, where the token"
                " would travel unencrypted. Its administrator must correct its links.",
            )

    def _ask_for_token(self) -> _Grant:
        """No redirect is followed, since the assertion is made out to this address."""
        url, can = self._configuration.token_endpoint, self._configuration.capabilities or []
        self._refuse_downgrade(url)
        knows_only_v1 = "permission-v1" in can and "permission-v2" not in can
        form = {
            "grant_type": "client_credentials",
            "scope": self.plan.scopes("read" if knows_only_v1 else "rs"),
            "client_assertion_type": ASSERTION_TYPE,
            "client_assertion": self._assertion(audience=url),
        }
        headers = {"Accept": JSON, "Content-Type": "application/x-www-form-urlencoded"}
        with self._send(
            "POST", url, headers, urlencode(form).encode(), limits.LONGEST_REQUEST
        ) as reply:
            content = self.content(reply)
        if reply.status != HTTPStatus.OK:
            raise _token_trouble(reply, content)
        return parsed(content, _Grant, "the request for a token")

    def _assertion(self, audience: str) -> str:
        claims = {
            "iss": self.plan.client_id,
            "sub": self.plan.client_id,
            "aud": audience,
            "exp": int(time.time()) + ASSERTION_SECONDS,
            "jti": secrets.token_urlsafe(24),
        }
        public = self._key.public
        return jwt.encode(claims, self._key.pem, public["alg"], headers={"kid": public["kid"]})


def resolved(link: str, base: str) -> str:
    """An absolute link stays letter for letter, since it may be signed."""
    try:
        return link if urlsplit(link).scheme else urljoin(base, link)
    except ValueError:
        raise Failed("bad_reply", "The server gave a link that is not an address.") from None


def same_origin(url: str, other: str) -> bool:
    try:
        return origins.split(url)[0] == origins.split(other)[0]
    except ValueError:
        return False


def _token_trouble(reply: Reply, content: bytes) -> Later | Failed:
    if isinstance(passing := trouble(reply, content, "the request for a token"), Later):
        return passing
    advice = TOKEN_REFUSALS["invalid_client"]
    with suppress(Failed):
        advice = TOKEN_REFUSALS.get(parsed(content, _Refusal, "").error, advice)
    return Failed("not_authorised", f"The server gave no token (HTTP {reply.status}). {advice}")
