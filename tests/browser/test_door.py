"""Without sign-in, only the person who started the app gets in, and only with the app's own pages."""

import json
import os
import re
import socket
import stat
import subprocess
import sys
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx2
import pytest
from playwright.sync_api import expect
from tenacity import retry, stop_after_delay, wait_fixed

from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace
from tests.servers.base import Raw, Server
from tests.support.app import ROOT, AppServer, button

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells whose a connection is")
needs_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="Only root can act as nobody")

COMMAND = (sys.executable, "-m", "planboard", "ui", "--port")
# The launcher, on a system that has no tables of connections, as macOS and Windows have none.
ELSEWHERE = """
import pathlib, planboard.cli
from pages.parts.auth import accounts
accounts._TABLES = dict.fromkeys(accounts._TABLES, pathlib.Path("missing"))
planboard.cli.main()
"""
CLIENT = """
import http.client, json, os, pwd, sys, encodings.idna
port, user, requests = json.loads(sys.argv[1])
if user:
    os.setuid(pwd.getpwnam(user).pw_uid)
for method, path, headers in requests:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(method, path, headers=headers)
    reply = connection.getresponse()
    print(json.dumps([reply.status, reply.getheader("set-cookie", "").partition(";")[0]]))
"""
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}
LET_IN, REFUSED = [200, 200, 101], [403, 403, 403]


def with_browser(folder, **options):
    """An app whose browser only notes its command line."""
    program = folder / "browser"
    program.write_text(f'#!/bin/sh\necho "$@" > {folder}/opened\n')
    program.chmod(0o700)
    env = {"BROWSER": str(program), "STREAMLIT_SERVER_HEADLESS": "false", "HOME": str(folder)}
    return AppServer(Workspace.open(folder / "workspace"), env=env | options.pop("env", {}), **options)


@pytest.fixture(scope="module", params=[{}, {"command": COMMAND}], ids=["streamlit run", "planboard"])
def app(request, tmp_path_factory):
    with with_browser(tmp_path_factory.mktemp("door"), **request.param) as server:
        yield server
    assert "Traceback" not in server.log.read_text(), server.log.read_text()


@retry(stop=stop_after_delay(30), wait=wait_fixed(0.05), reraise=True)
def opened(app):
    [address] = (app.log.parent / "opened").read_text().split()
    return address


def link(app):
    return re.findall(r"http://\S+", app.log.read_text())[-1]


def ask(app, user, *requests):
    """The status and the cookie of each reply, as that account gets them. None is this account."""
    printed = subprocess.check_output([sys.executable, "-I", "-c", CLIENT, json.dumps([app.port, user, requests])])
    return [json.loads(line) for line in printed.splitlines()]


def statuses(app, user=None, **headers):
    """Of a page, a file and the WebSocket."""
    reads = [("GET", path, headers) for path in ("/runs", "/app/static/canvas.css")]
    return [status for status, _ in ask(app, user, *reads, ("GET", "/_stcore/stream", UPGRADE | headers))]


def cookie_for(app, user):
    [(status, cookie)] = ask(app, user, ("GET", link(app).removeprefix(app.url), {}))
    assert status == 303
    return cookie


def test_the_same_account_needs_no_token_and_its_browser_is_given_none(app):
    assert statuses(app) == statuses(app, Host=f"localhost:{app.port}") == LET_IN
    assert opened(app) == f"{app.url}/"


@needs_root
def test_another_account_gets_in_only_with_the_link(app):
    assert statuses(app, "nobody") == REFUSED
    others = [("PUT", "/_stcore/upload_file/a/b"), ("GET", "/media/a.csv"), ("GET", "/?token="), ("GET", "/?token=%E9")]
    others += [("POST", "/planboard-files?name=a"), ("GET", "/planboard-files/a/b"), ("GET", "/planboard-values/a")]
    assert {status for status, _ in ask(app, "nobody", *((*each, {}) for each in others))} == {403}
    assert statuses(app, "nobody", Cookie=cookie_for(app, "nobody")) == LET_IN


@needs_root
def test_a_cookie_that_reached_another_port_is_of_no_use_to_the_account_there(app):
    cookie = cookie_for(app, None)
    assert statuses(app, "nobody", Cookie=cookie) == REFUSED
    assert statuses(app, "nobody", Cookie=cookie, Forwarded="for=127.0.0.1") == REFUSED


def test_a_proxy_of_the_same_account_does_not_let_its_visitors_in(app):
    with socket.create_connection(("127.0.0.1", app.port)) as own:
        assert statuses(app, **{"X-Forwarded-For": f"127.0.0.1:{own.getsockname()[1]}"}) == REFUSED


PROBE = """async ([app, download]) => {
  const loads = (element) => new Promise((end) => {
    Object.assign(element, { onload: () => end(true), onopen: () => end(true), onerror: () => end(false) });
  });
  const fetches = (url, options) => fetch(url, { credentials: "include", ...options }).then(() => true, () => false);
  return {
    socket: await loads(new WebSocket(app.replace("http", "ws") + "/_stcore/stream")),
    image: await loads(Object.assign(new Image(), { src: app + "/favicon.png" })),
    file: await fetches(app + "/app/static/canvas.css", { credentials: "same-origin" }),
    download: await fetches(download),
    blind: await fetches(download, { mode: "no-cors" }),
  };
}"""


class OtherSite(Server):
    page = ""

    def default(self, request):
        return Raw(self.page, headers={"Content-Type": "text/html"})


def test_a_page_on_another_port_can_link_to_the_app_and_nothing_more(app, page):
    runner = Runner.of(app.workspace)
    run = runner.wait(runner.start({"steps": [{"id": "a", "tool": "text", "args": "private"}]})).id
    page.goto(link(app).replace("/?", f"/runs?run={run}&"))
    expect(page).to_have_url(f"{app.url}/runs?run={run}")
    expect(page.frame_locator("iframe").locator("canvas")).to_be_visible()
    with page.expect_download() as download:
        button(page, "CSV").click()
    addresses = [app.url, download.value.url]
    assert set(page.evaluate(PROBE, addresses).values()) == {True}

    with OtherSite() as site:
        site.page = f'<a href="{app.url}/runs">The runs</a><iframe src="{app.url}/runs"></iframe>'
        other = page.context.new_page()
        other.goto(site.url)
        assert [name for name, works in other.evaluate(PROBE, addresses).items() if works] == []
        assert not other.frames[1].url.startswith(app.url)
        assert statuses(app, Origin=site.url) == statuses(app, Origin="null") == REFUSED
        other.get_by_role("link").click()
        expect(other.get_by_role("link", name="Plans")).to_be_visible()


@pytest.mark.long
def test_where_the_system_cannot_tell_a_private_file_leads_the_browser_in(tmp_path, page):
    command = (sys.executable, "-c", f"import sys; sys.path.append({str(ROOT)!r})\n{ELSEWHERE}", "ui", "--port")
    with with_browser(tmp_path, command=command) as app:
        assert page.goto(app.url).status == 403
        expect(page.get_by_text("open the link that it printed in the terminal")).to_be_visible()
        file = url2pathname(urlsplit(opened(app)).path)
        assert "token" not in urlsplit(opened(app)).query
        assert stat.S_IMODE(os.stat(file).st_mode) == 0o600
        page.goto(opened(app))
        expect(button(page, "Make a plan")).to_be_visible()
        assert page.url == f"{app.url}/"

        old = link(app)
        app.kill()
        app.start()
        assert httpx2.get(old, trust_env=False).status_code == 403
        page.reload()
        expect(button(page, "Make a plan")).to_be_visible()
