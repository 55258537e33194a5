import shlex
import sys

import pytest
from playwright.sync_api import expect

from planboard.store.settings import load_settings
from tests.servers import OpenAIServer, TavilyServer


@pytest.fixture(autouse=True)
def no_settings(app):
    app.workspace.settings_file.write_text("")
    app.workspace.env_file.unlink(missing_ok=True)


def submit(page, button="Save", **fields):
    dialog = page.get_by_role("dialog")
    for label, text in fields.items():
        dialog.get_by_role("textbox", name=label.replace("_", " "), exact=True).fill(text)
    dialog.get_by_role("button", name=button, exact=True).click()


def test_a_model_is_added_tested_and_removed_and_its_key_never_comes_back(app, page, new_page):
    with OpenAIServer() as server:
        page.goto(f"{app.url}/settings")
        page.get_by_role("button", name="Add a model").click()
        page.get_by_role("combobox", name="Provider").click()
        page.get_by_role("option", name="Ollama").click()
        expect(page.locator("input[value='http://localhost:11434/v1']")).to_be_visible()
        expect(page.get_by_label("Base URL")).to_have_count(1)
        submit(page, Base_URL="nowhere", API_key=server.key)
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("starts with http")
        submit(page, Base_URL=server.base_url)
        expect(page.get_by_role("dialog")).to_have_count(0)

        card = page.locator(".st-key-model-default")
        expect(card).to_contain_text(server.base_url)
        card.get_by_role("button", name="Test").click()
        expect(card).to_contain_text("Connected")
        assert server.requests[0].headers["Authorization"] == f"Bearer {server.key}"
        server.script(server.error(401))
        card.get_by_role("button", name="Test").click()
        expect(card).to_contain_text("refused the key")

    second, frames = new_page(), []
    second.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    second.goto(f"{app.url}/settings")
    second.locator(".st-key-model-default").get_by_role("button", name="Edit").click()
    expect(second.get_by_role("textbox", name="API key")).to_have_value("")
    assert server.base_url in str(frames)
    assert server.key not in str(frames)

    card.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Yes, remove").filter(visible=True).click()
    expect(page.get_by_text("No model yet")).to_be_visible()


@pytest.mark.long
def test_search_hosts_and_an_mcp_server_are_set_up(app, page):
    page.goto(f"{app.url}/settings")
    with TavilyServer() as server:
        page.get_by_role("button", name="Add a key").click()
        submit(page, Tavily_API_key=server.key, Base_URL=server.url)
        card = page.locator(".st-key-search-service")
        expect(card).to_contain_text(server.url)
        card.get_by_role("button", name="Test").click()
        expect(card).to_contain_text("Connected")

    page.get_by_label("Allowed private hosts").fill("a.test:8080, b.test")
    page.get_by_role("button", name="Save hosts").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    assert load_settings(app.workspace.root).tables.http.allow == ["a.test:8080", "b.test"]

    page.get_by_role("button", name="Tie a key to a host").click()
    submit(page, Host="api.test", API_key="key-for-the-api")
    expect(page.get_by_text("API_TEST_API_KEY goes in the Authorization header")).to_be_visible()

    page.get_by_role("button", name="Add an MCP server").click()
    command = shlex.join([sys.executable, "-P", __file__.replace("browser/test_settings_page", "servers/mcp_server")])
    submit(page, "Connect", Name="sample", Command_or_URL=command)
    expect(page.get_by_text("4 tools")).to_be_visible()


def test_a_broken_settings_file_is_named(app, page):
    app.workspace.settings_file.write_text("[models")
    page.goto(f"{app.url}/settings")
    expect(page.get_by_role("alert")).to_contain_text("planboard.toml is not valid TOML")
