"""A server's own list of models, as Settings asks for it."""

import pytest

from planboard.plan.errors import InputError
from planboard.store.settings import load_settings
from planboard.store.settings_edits import key_for
from planboard.tools.services.model_list import address_to_ask, list_models
from tests.servers import OpenAIServer
from tests.servers.base import Raw

LISTED = [{"id": "qwen3:8b", "object": "model", "owned_by": "library"}, {"id": "Llama-3"}, {"object": "model"}]


@pytest.fixture
def server():
    with OpenAIServer() as server:
        yield server


@pytest.mark.parametrize("body", [{"object": "list", "data": LISTED}, LISTED])
def test_names_are_listed_and_no_key_of_the_environment_goes_along(server, body, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-someone-elses-0123456789")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-elsewhere")
    server.script(Raw(body))
    assert list_models(server.base_url, None) == ["Llama-3", "qwen3:8b"]
    [request] = server.requests
    assert (request.method, request.path) == ("GET", "/v1/models")
    assert "else" not in str(request.headers)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Raw("Not found", 404), "Type the model's name"),
        (Raw("<html>Welcome</html>", headers={"Content-Type": "text/html"}), "lists no models"),
        (Raw('{"data": [', headers={"Content-Type": "application/json"}), "lists no models"),
        (Raw({"object": "list", "data": None}), "lists no models"),
        (OpenAIServer.error(401, f"Incorrect API key provided: {OpenAIServer.key}"), "refused the key"),
    ],
)
def test_a_server_with_no_list_says_so_without_the_key(server, answer, words):
    server.script(answer)
    with pytest.raises(InputError, match=words) as refusal:
        list_models(server.base_url, server.key)
    assert server.key not in str(refusal.value)


def test_a_saved_key_goes_only_to_its_own_server(server, workspace):
    workspace.settings_file.write_text(server.settings())
    workspace.env_file.write_text(server.variables)
    settings = load_settings(workspace.root)
    with OpenAIServer() as other:
        assert key_for(settings, "default", server.base_url, "") == server.key
        assert key_for(settings, "default", other.base_url, "") is None
        server.script(Raw("", 307, {"Location": f"{other.base_url}/models"}))
        with pytest.raises(InputError, match="307"):
            list_models(server.base_url, server.key)
        assert other.requests == []


def test_an_address_without_its_scheme_is_named_as_that():
    with pytest.raises(InputError, match=r"^Correct the base URL first: .* starts with http://"):
        address_to_ask("localhost:11434/v1")
