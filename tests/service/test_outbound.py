"""Requests to other machines. Every one that is made here goes to a listener of the test's own."""

import gzip
import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from analyses import outbound
from rocservice import environment, origins
from rocservice.installation import Unusable
from tests.service.holdings import LISTED_HOST
from tests.service.receivers import answer, drip, hang, raw, receiving, self_signed

SECRET = "hunter2"


def get(url, **options):
    with outbound.request("GET", url, **options) as reply:
        return reply.status, reply.read()


def failure(url, **options):
    with pytest.raises(outbound.Failed) as caught:
        get(f"{url}/{SECRET}?key={SECRET}", **options)
    assert SECRET not in str(caught.value)
    assert caught.value.__cause__ is None
    return str(caught.value)


@pytest.fixture
def listed(settings, monkeypatch):
    """For `check` alone, which must look nothing up."""
    settings.OUTBOUND_HOSTS = origins.listed(
        "https://FHIR.test, http://10.0.0.7:81/ https://[fd::1]"
    )
    monkeypatch.delattr(socket, "getaddrinfo")


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("https://fhir.test", "https://fhir.test"),
        ("HTTPS://Fhir.TEST:443/R4?a=b", "https://fhir.test"),
        ("https://fhir.test#@other.test/", "https://fhir.test"),
        ("https://fhir.test?@other.test/", "https://fhir.test"),
        ("http://10.0.0.7:81/in", "http://10.0.0.7:81"),
        ("https://[00FD:0::1]/", "https://[fd::1]"),
    ],
)
def test_a_listed_origin_is_known_in_each_plain_spelling(listed, url, origin):
    assert str(outbound.check(url)) == origin


@pytest.mark.parametrize(
    "start",
    [
        *[
            "http://fhir.test",
            "http://fhir.test:443",
            "https://fhir.test:444",
            "https://10.0.0.7:81",
        ],
        *["https://fhir.test.", "https://a.fhir.test", "https://fhir.test.other.test"],
        *["https://fhir.test@other.test", f"https://ada:{SECRET}@fhir.test", "https://@fhir.test"],
        *[
            "https://fhir.test\\@other.test",
            "https://other.test\\.fhir.test",
            "https://fhir.test/\\",
        ],
        *["https://fhir%2etest", "https://fhir。test", "https://ｆhir.test", "httpſ://fhir.test"],
        *["https://fhir.test\n", "https://fhir.\ttest", " https://fhir.test", "https://fhir.test "],
        *[
            "https://fhir.test:",
            "https://fhir.test:0",
            "https://fhir.test:65979",
            "https://fhir.test:४४३",
        ],
        *["http://10.7:81", "http://012.0.0.7:81", "https://[fd::1%25eth0]", "https://[fd:::1]"],
        *["ftp://fhir.test", "//fhir.test", "https:fhir.test", "https:///fhir.test", ""],
        *["https://fhir.test/\ud800", pytest.param("https://fhir.test/" + "a" * 8000, id="long")],
    ],
    ids=ascii,
)
def test_any_other_is_refused_without_being_quoted(listed, start):
    with pytest.raises(outbound.NotAllowed) as caught:
        outbound.check(f"{start}/{SECRET}?key={SECRET}")
    assert SECRET not in str(caught.value)


def test_nothing_is_listed_by_default_and_a_bad_list_stops_the_start():
    assert origins.listed(environment.read({}).outbound_hosts or "") == set()
    for bad in ["fhir.test", "https://*.test", "https://a.test/r4", f"https://a:{SECRET}@a.test"]:
        with pytest.raises(Unusable, match=r"OUTBOUND_HOSTS.*Write it as") as caught:
            environment.read({"ROCSERVICE_OUTBOUND_HOSTS": bad})
        assert SECRET not in str(caught.value)
    with pytest.raises(Unusable, match="file of certificates"):
        environment.read({"ROCSERVICE_OUTBOUND_CA_FILE": __file__})


def test_neither_a_url_a_redirect_nor_a_proxy_reaches_an_unlisted_port(
    receiver, monkeypatch, tmp_path
):
    (tmp_path / "netrc").write_text(f"machine 127.0.0.1 login ada password {SECRET}")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with receiving() as unlisted:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, unlisted.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(outbound.NotAllowed, match="ROCSERVICE_OUTBOUND_HOSTS"):
            get(unlisted.url)
        receiver.script = [answer(307, headers={"Location": unlisted.url})]
        assert get(f"{receiver.url}/a b/é?code=x|1%2F#here") == (307, b"")
    assert unlisted.n_connections == 0
    [request] = receiver.received
    assert request.path == "/a%20b/%C3%A9?code=x|1%2F"
    assert request.headers["Host"] == receiver.url.removeprefix("http://")
    assert "Authorization" not in request.headers


@pytest.mark.parametrize(
    "step",
    [
        hang,
        drip(b"HTTP/1.1 200 OK\r\nX-Slow: "),
        drip(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"),
        drip(b"HTTP/1.0 200 OK\r\n\r\n"),  # whose cut would look like its end
    ],
)
def test_a_reply_that_drips_is_cut_off(receiver, step):
    receiver.script = [step]
    assert "in time" in failure(receiver.url, seconds=0.1)


def test_a_reply_is_bounded_as_it_is_unpacked(receiver):
    packed = answer(200, gzip.compress(bytes(10**6)), {"Content-Encoding": "gzip"})
    receiver.script = [packed, packed]
    assert get(receiver.url, most_bytes=10**6) == (200, bytes(10**6))
    assert "more than 999,999 bytes" in failure(receiver.url, most_bytes=10**6 - 1)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (raw(b""), "broke off"),
        (raw(f"{SECRET}\r\n\r\n".encode()), "did not answer in HTTP"),
        (answer(200, b"half", {"Content-Length": 8}), "broke off"),
        (raw(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n"), "broke off"),
        (answer(200, b"plain", {"Content-Encoding": "gzip"}), "cannot be unpacked"),
    ],
)
def test_a_broken_reply_is_never_taken_for_a_whole_one(receiver, step, words):
    receiver.script = [step]
    assert words in failure(receiver.url)


def test_a_closed_port_is_named():
    assert failure(LISTED_HOST) == f"{LISTED_HOST} did not take the connection."


def test_a_header_cannot_smuggle_in_another(receiver):
    assert "header" in failure(receiver.url, headers={"Authorization": f"{SECRET}\r\nX-More: 1"})
    assert receiver.received == []


def test_a_certificate_must_be_for_the_host_and_from_a_trusted_authority(settings, tmp_path):
    tls, certificate = self_signed(tmp_path)
    with receiving(tls) as server:
        misnamed = server.url.replace("127.0.0.1", "localhost")
        settings.OUTBOUND_HOSTS = origins.listed(f"{server.url},{misnamed}")
        assert "certificate" in failure(server.url)
        settings.OUTBOUND_CA_FILE = certificate
        assert "certificate" in failure(misnamed)
        assert server.received == []
        assert get(server.url) == (204, b"")
        server.script = [drip(b"HTTP/1.0 200 OK\r\n\r\n")]
        assert "in time" in failure(server.url, seconds=0.1)


def test_retry_after_is_read_as_seconds_or_a_date(time_machine):
    now = datetime(2030, 1, 1, tzinfo=UTC)
    time_machine.move_to(now, tick=False)
    minute, day = timedelta(minutes=1), timedelta(days=1)
    expected = {
        " 60 ": minute,
        "9" * 30: day,
        format_datetime(now + minute, usegmt=True): minute,
        format_datetime(now - minute, usegmt=True): timedelta(0),
        **dict.fromkeys(["", "-1", "soon", "1e9", "Tue, 99 Jan 2030 00:00:00 GMT"]),
    }
    assert {text: outbound.wait_asked_by(text) for text in expected} == expected
