"""The app behind sign-in, with a provider on loopback."""

import httpx2
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from planboard.run.host.runner import Runner
from planboard.store.plans import PlanStore
from planboard.store.workspace import Workspace
from tests.browser.panels import Panels
from tests.servers.oidc import OidcServer
from tests.support.app import AppServer, button

ADMIN, MEMBER = "ana@example.com", "bo@team.example"
PAYMENT = {"steps": [{"id": "pay", "tool": "text", "args": "paid", "approve": True}]}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("sign-in") / "workspace")
    server = AppServer(workspace)
    with OidcServer() as provider:
        server.list = lambda allow=("@team.example",), admins=(ADMIN,): workspace.settings_file.write_text(
            provider.settings(server.url, allow, admins)
        )
        server.list()
        workspace.env_file.write_text(provider.variables)
        with server:
            yield server
    assert "Traceback" not in server.log.read_text(), server.log.read_text()


@pytest.fixture
def sign_in(app, new_page):
    def as_person(email, path="/", *, verified=True, entra=False, **options):
        page = new_page(**options)
        assert page.goto(app.url + path).status == 401
        page.get_by_role("link", name="Sign in").click()
        page.get_by_label("Email").fill(email)
        page.get_by_label("Verified").set_checked(verified)
        page.get_by_label("Microsoft Entra").set_checked(entra)
        page.get_by_role("button", name="Continue").click()
        page.wait_for_url(app.url + path)
        return page

    yield as_person
    app.list()


def cookie(page):
    return {"Cookie": "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())}


def statuses(app, headers):
    """Of a request to each kind of route."""
    paths = ["/", "/studio?plan=a", "/app/static/canvas.js", "/favicon.png", "/media/a.csv", "/_stcore/metrics"]
    paths += ["/_stcore/host-config", "/component/a/b.js", "/auth/login/a", "/_stcore/health/a", "/added/later"]
    requests = [*(("GET", path) for path in paths), ("PUT", "/_stcore/upload_file/a/b"), ("POST", "/auth/login")]
    requests += [("POST", "/planboard-files?name=a"), ("GET", "/planboard-files/a/b")]
    with httpx2.Client(base_url=app.url, headers=headers, trust_env=False, timeout=60) as http:
        return {http.request(*each).status_code for each in requests}


def socket_opens(app, headers, origin=None):
    address = app.url.replace("http", "ws") + "/_stcore/stream"
    try:
        with connect(address, origin=origin or app.url, additional_headers=headers, proxy=None, open_timeout=60):
            return True
    except InvalidStatus:
        return False


def test_nothing_but_the_health_check_answers_before_sign_in(app):
    for headers in ({}, {"Host": "plans.example.com"}, {"Cookie": "_streamlit_user=é.b.c".encode()}):
        assert statuses(app, headers) == {401}
    assert not socket_opens(app, {})
    assert httpx2.get(f"{app.url}/_stcore/health", trust_env=False).text == "ok"


@pytest.mark.parametrize(
    ("email", "verified", "words"),
    [("<b>eve</b>@other.example", True, "<b>eve</b>@other.example is not on the list"), (ADMIN, False, "is verified")],
)
def test_a_stranger_is_told_why_and_reaches_nothing(app, sign_in, email, verified, words):
    page = sign_in(email, "/runs", verified=verified)
    expect(page.get_by_text(words)).to_be_visible()
    assert statuses(app, cookie(page)) == {403}
    assert not socket_opens(app, cookie(page))
    page.get_by_role("link", name="Sign out").click()
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()


def test_a_microsoft_entra_account_enters_if_its_tenant_owns_the_domain(app, sign_in):
    assert socket_opens(app, cookie(sign_in(MEMBER, "/tools", entra=True)))
    page = sign_in(ADMIN, entra=True, verified=False)
    expect(page.get_by_text(f"does not say that {ADMIN} is verified")).to_be_visible()
    assert not socket_opens(app, cookie(page))


def test_a_member_lands_on_the_deep_link_and_is_recorded_until_taken_off_the_list(app, sign_in):
    store, runner = PlanStore(app.workspace), Runner.of(app.workspace)
    store.create("付款 plan", "steps:\n  - {id: pay, tool: text, args: paid, approve: true}\n")
    page = sign_in("Bo@Team.example", "/studio?plan=%E4%BB%98%E6%AC%BE+plan")
    studio = Panels(page, app)
    studio.inspect("pay")
    studio.field("value").fill("paid in full")
    studio.field("value").blur()
    page.get_by_role("tab", name="Versions").click()
    expect(page.get_by_role("navigation", name="Versions").get_by_role("button").first).to_contain_text(MEMBER)
    assert [each.author for each in store.versions("付款 plan")] == [MEMBER, None]
    studio.start()
    studio.button("Approve").first.click()
    expect(studio.result).to_have_attribute("data-run-status", "done")
    assert runner.load(runner.runs()[0].run).steps[0]["calls"][""]["by"] == MEMBER

    app.list(allow=[])
    before = len(runner.runs())
    page.evaluate("[...document.querySelectorAll('button')].find(each => each.innerText.trim() === 'Run')?.click()")
    expect(page.get_by_text(f"{MEMBER} is not on the list")).to_be_visible()
    assert len(runner.runs()) == before


def test_a_member_approves_and_downloads_but_has_no_settings(app, sign_in):
    runner = Runner.of(app.workspace)
    run = runner.wait(runner.start(PAYMENT, origin="serve")).id
    page = sign_in(MEMBER, f"/runs?run={run}", color_scheme="dark")
    button(page, "Approve").click()
    expect(page.get_by_text(f"Approved by {MEMBER}")).to_be_visible()
    expect(page.frame_locator("iframe").locator("canvas")).to_be_visible()
    with page.expect_download() as download:
        button(page, "CSV").click()
    address = download.value.url
    theirs = httpx2.get(address, headers=cookie(page), trust_env=False)
    assert ("paid" in theirs.text, theirs.headers["Cache-Control"].split(",")[0]) == (True, "private")
    assert httpx2.get(address, trust_env=False).status_code == 401
    assert socket_opens(app, cookie(page))
    assert not socket_opens(app, cookie(page), origin="http://localhost:1")

    expect(page.get_by_role("link", name="Settings")).to_have_count(0)
    page.get_by_role("link", name="Tools").click()
    expect(page.get_by_text("Only admins can try a tool here.")).to_be_visible()
    page.goto(f"{app.url}/storage")
    expect(page.get_by_text("Only admins can see and change the settings.")).to_be_visible()
    expect(page.get_by_role("table")).to_have_count(0)
    page.goto(f"{app.url}/settings")
    expect(page.get_by_text("Only admins can see and change the settings.")).to_be_visible()
    expect(button(page, "Add an MCP server")).to_have_count(0)

    app.workspace.settings_file.write_text("[sign_in")
    assert statuses(app, cookie(page)) == {503}


def test_an_admin_uploads_and_has_settings_while_listed_as_one(app, sign_in):
    page = sign_in(ADMIN)
    page.get_by_text("Paste or upload").click()
    plan = {"name": "sent.yaml", "mimeType": "text/yaml", "buffer": b"steps: [{id: a, tool: text, args: b}]"}
    page.locator("input[type=file]").set_input_files(plan)
    expect(page.locator("[data-save]")).to_be_visible()
    assert PlanStore(app.workspace).versions("sent")[0].author == ADMIN

    page.get_by_role("link", name="Settings").click()
    button(page, "Add an MCP server").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox").nth(0).fill("late")
    dialog.get_by_role("textbox").nth(1).fill("a-command")
    app.list(allow=[ADMIN], admins=[])
    dialog.get_by_test_id("stFormSubmitButton").get_by_role("button").click()
    expect(dialog.get_by_text("Only admins")).to_be_visible()
    assert "late" not in app.workspace.settings_file.read_text()

    page.keyboard.press("Escape")
    page.get_by_role("link", name="Sign out").click()
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()
