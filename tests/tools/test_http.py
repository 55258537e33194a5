"""The http tool. Every name goes to a stubbed resolver, and the only connections are to our own loopback servers."""

import gzip
import itertools
import shutil
import socket
import ssl
import subprocess
import time
from urllib.parse import quote

import pytest

from planboard.plan.errors import StepError
from planboard.plan.references import Names
from planboard.tools.services import web
from planboard.tools.services.guard import checked_addresses
from tests.servers import Raw, Server


@pytest.fixture(autouse=True)
def resolver(monkeypatch):
    """The addresses of each name. Any other name is our loopback address."""
    names = {}

    def resolve(host, port, *_, **__):
        names.setdefault("asked", []).append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, port)) for each in names.get(host, ["127.0.0.1"])]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return names


@pytest.fixture
def site(add_settings):
    with Server() as server:
        server.url = f"http://site.test:{server.port}"
        add_settings(f'[http]\nallow = ["site.test:{server.port}", "other.test"]')
        yield server


@pytest.mark.parametrize(
    "address",
    [
        *["127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"],
        *["::1", "::", "fe80::1", "fd00::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"],
    ],
)
def test_a_name_with_any_private_address_is_refused(resolver, address):
    resolver["mixed.test"] = ["93.184.216.34", address]
    with pytest.raises(StepError, match="private address"):
        checked_addresses("mixed.test", 80, [])


def test_public_addresses_pass(resolver):
    resolver["public.test"] = ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]
    assert checked_addresses("public.test", 443, []) == resolver["public.test"]


def test_only_the_listed_host_and_port_are_allowed(site, call, failure, dead_port):
    assert call("http", url=site.url) == "ok"
    assert f"add unlisted.test:{site.port} to the allowed hosts" in failure(
        "http", url=f"http://unlisted.test:{site.port}"
    )
    assert "private" in failure("http", url=f"http://site.test:{dead_port}")
    assert "private" in failure("http", url=f"http://site.test@127.0.0.1:{site.port}")
    assert "cannot be reached" in failure("http", url=f"http://other.test:{dead_port}")
    assert "not a web address" in failure("http", url="ftp://site.test/")
    assert len(site.requests) == 1


def test_the_request_goes_to_the_address_that_was_checked(site, resolver, call, monkeypatch, dead_port):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{dead_port}")
    call("http", url=site.url)
    assert resolver["asked"].count("site.test") == 1
    assert site.requests[0].headers["Host"] == f"site.test:{site.port}"


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_a_certificate_is_checked_against_the_name(tmp_path, add_settings, call, failure, monkeypatch):
    make = "openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=site.test -addext"
    subprocess.run([*make.split(), "subjectAltName=DNS:site.test"], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    monkeypatch.setattr(web, "tls_context", lambda: ssl.create_default_context(cafile=tmp_path / "cert"))
    add_settings('[http]\nallow = ["site.test", "other.test"]')
    with Server(tls=tls) as server:
        assert call("http", url=f"https://site.test:{server.port}") == "ok"
        assert "certificate" in failure("http", url=f"https://other.test:{server.port}")


def test_each_redirect_is_checked(site, call, failure):
    site.script(Raw("", 303, {"Location": "/next"}), {"a": 1})
    assert call("http", url=site.url, method="post", body={"b": "退"}) == {"a": 1}
    assert (site.requests[0].json, site.requests[1].method, site.requests[1].path) == ({"b": "退"}, "GET", "/next")
    site.script(Raw("", 302, {"Location": f"http://unlisted.test:{site.port}/"}))
    assert "unlisted.test is a private address" in failure("http", url=site.url)
    site.respond = lambda _: Raw("", 307, {"Location": "/"})
    assert "more than 5 times" in failure("http", url=site.url)


def test_a_key_goes_only_to_its_host_and_is_removed_from_the_reply(site, workspace, add_settings, call):
    add_settings(f'[http.keys."site.test:{site.port}"]\napi_key_env = "SITE"')
    workspace.env_file.write_text("SITE=key-for-the-site")
    elsewhere = Raw("", 302, {"Location": f"http://other.test:{site.port}/"})
    site.script(lambda request: request.headers["Authorization"], elsewhere)
    assert call("http", url=site.url) == "Bearer [secret]"
    call("http", url=site.url, headers={"X-Private": "1"})
    assert site.requests[1].headers["Authorization"] == "Bearer key-for-the-site"
    assert not {"authorization", "x-private"} & {name.lower() for name in site.requests[2].headers}


def test_a_key_that_a_site_echoes_is_removed_however_it_is_spelled(site, workspace, call, failure):
    workspace.env_file.write_text(f"SITE_TOKEN={(key := 'first/half+' + 'x' * 60)}")
    site.script(quote(key), Raw(key.replace("/", "\\/"), 401), Raw("", 302, {"Location": f"app://in?k={key}"}))
    assert call("http", url=site.url) == "[secret]"
    assert failure("http", url=site.url) == "site.test answered 401 Unauthorized: [secret]."
    assert 'redirected to "app://in?k=[secret]"' in failure("http", url=site.url)


def test_size_and_time_are_bounded(site, add_settings, failure):
    site.script(Raw(gzip.compress(b"a" * 20_000_000), headers={"Content-Encoding": "gzip"}))
    assert "more than 5 MB" in failure("http", url=site.url)
    add_settings("timeout = 0.3")
    site.script(Raw(time.sleep(0.05) or b"a" for _ in itertools.count()))
    assert "within 0.3 s" in failure("http", url=site.url)


def test_only_safe_methods_are_retried(site, call, failure, context):
    site.script(Raw("", 503), "fine", Raw("Busy", 503))
    assert call("http", url=site.url) == "fine"
    assert failure("http", url=site.url, method="POST") == "site.test answered 503 Service Unavailable: Busy."
    assert site.requests[2].headers["Idempotency-Key"] == context.idempotency_key


def test_replies_are_read_as_they_are_declared(site, call, failure):
    site.script(Raw("退款".encode("gbk"), headers={"Content-Type": "text/plain; charset=gbk"}), Raw(b"\x89PNG\0"))
    assert call("http", url=site.url) == "退款"
    assert "not text" in failure("http", url=site.url)
    site.script(Raw("", headers={"Content-Type": "image/png"}))
    assert call("http", url=site.url, method="HEAD") == ""


def test_bad_headers_are_refused(site, failure):
    assert "line break" in failure("http", url=site.url, headers={"X-Note": "a\nb"})
    assert "cannot set" in failure("http", url=site.url, headers={"Host": "other.test"})


def test_references_are_encoded_inside_a_url(toolbox):
    def fill(url, **values):
        return toolbox.catalog().find("http").fill(url, Names(values), values.get)["url"]

    assert (
        fill("https://a.test/#q?x=#q", q="a/b&c 退") == "https://a.test/a%2Fb%26c%20%E9%80%80?x=a%2Fb%26c%20%E9%80%80"
    )
    assert fill("#base/x/#n", base="https://a.test/v1", n=2) == "https://a.test/v1/x/2"
    with pytest.raises(StepError, match="path"):
        fill("https://a.test/users/#q/name", q="..")
