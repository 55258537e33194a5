from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from planboard.store.workspace import Workspace
from tests.support.app import AppServer
from tests.support.chromium import CHROMIUM

PATIENCE_MS = 30_000
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
# Tells the test of a traceback even if the page is drawn again without it.
WATCH_FOR_TRACEBACKS = """
new MutationObserver(() => {
  const shown = document.querySelector('[data-testid="stException"]');
  if (shown) window.reportTraceback(shown.textContent);
}).observe(document, {childList: true, subtree: true});
"""

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """Chromium from PATH, or else Playwright's own. While it is open, no other test can call `asyncio.run`."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[LOOPBACK_ONLY])


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """A server and a workspace that a module's tests share."""
    with AppServer(Workspace.open(tmp_path_factory.mktemp("app") / "workspace")) as server:
        yield server


@pytest.fixture
def new_page(browser):
    """Opens pages with Playwright's context options. A traceback or a request beyond loopback fails the test."""
    contexts, tracebacks, outside = [], set(), []

    def note(address):
        url = urlsplit(address)
        if url.scheme in ("http", "https") and url.hostname not in ("127.0.0.1", "localhost"):
            outside.append(address)

    def open_page(**options):
        # With no graphics card, the processor would draw each frame of an animation.
        usual = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"}
        context = browser.new_context(**usual | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda request: note(request.url))
        context.on("console", lambda message: note(message.location["url"]))  # a tab's icon shows only here
        context.expose_function("reportTraceback", lambda text: tracebacks.add(text))
        context.add_init_script(WATCH_FOR_TRACEBACKS)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not tracebacks
    assert not outside


@pytest.fixture
def page(new_page):
    return new_page()
