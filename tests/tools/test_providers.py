"""What sets the providers apart, each against a loopback server that behaves as its documentation says."""

import json
import os
import time
from email.utils import formatdate

import pytest

from planboard.store import settings_edits as edits
from planboard.store.presets import PRESETS
from planboard.store.tables.common import ModelSettings
from planboard.tools.services.endpoints import endpoint_of
from planboard.tools.services.prices import cost_of
from planboard.tools.services.proxies import proxy_for
from tests.servers import MediaWikiServer, OpenAIServer, Raw, Reply, TavilyServer, configure
from tests.servers.socks import SocksProxy

SENTENCE = "The kettle must be descaled every second month. "


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def move(workspace, old, new):
    workspace.settings_file.write_text(workspace.settings_file.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("prompt", "read", "fingerprint"),
    [
        (SENTENCE * 1000, 4096, None),
        (SENTENCE * 450, 4096, "fp_ollama"),
        (SENTENCE * 450, 2050, "fp_ollama"),
        (SENTENCE * 450, 61, "fp_ollama"),  # it drops whole earlier messages too
        ("水壶每两个月除垢一次。" * 600, 4096, "fp_ollama"),
    ],
    ids=["long", "just over", "halved", "dropped", "Chinese"],
)
def test_a_prompt_that_ollama_cut_short_fails_the_step(model, failure, context, prompt, read, fingerprint):
    model.script(Reply("A guess", usage=(read, 5), fingerprint=fingerprint))
    assert "OLLAMA_CONTEXT_LENGTH" in failure("llm", prompt=prompt)
    assert [each["usage"]["input_tokens"] for each in context.exchanges] == [read]


@pytest.mark.parametrize(
    ("prompt", "read"),
    [(SENTENCE * 300, 3025), ("-" * 9000 + " " * 9000, 400), ("水壶每两个月除垢一次。" * 300, 2230)],
    ids=["prose", "rules and spaces", "Chinese"],
)
def test_a_prompt_that_was_read_whole_passes(model, call, prompt, read):
    model.script(Reply("Fine", usage=(read, 5), fingerprint="fp_ollama"))
    assert call("llm", prompt=prompt) == "Fine"


def test_ollama_gets_one_request_at_a_time_unless_told_otherwise():
    (preset,) = [each for each in PRESETS if each.title == "Ollama"]
    assert preset.concurrency == endpoint_of(ModelSettings(model="m", base_url=preset.base_url)).at_once == 1
    assert endpoint_of(ModelSettings(model="m", base_url=preset.base_url, concurrency=4)).at_once == 4


@pytest.mark.parametrize(
    "host",
    ["r.openai.azure.com", "r.cognitiveservices.azure.com", "r.services.ai.azure.com", "r.openai.azure.us"],
)
def test_azure_is_known_by_each_of_its_host_names(host):
    endpoint = endpoint_of(ModelSettings(model="m", base_url=f"https://{host}/"))
    assert (endpoint.url, endpoint.limit_name) == (f"https://{host}/openai/v1", "max_completion_tokens")


@pytest.mark.parametrize("path", ["", "/openai/deployments/test-model/chat/completions"])
def test_an_azure_address_with_a_version_is_called_as_azure_asks(model, workspace, add_settings, call, path):
    model.path = "/openai/deployments/test-model/chat/completions"
    move(workspace, model.base_url, f"{model.url}{path}?api-version=2024-10-21")
    add_settings("max_tokens = 50")
    assert call("llm", prompt="x") == "OK"
    (request,) = model.requests
    assert (request.query, request.headers["api-key"]) == ({"api-version": "2024-10-21"}, model.key)
    assert (request.json["max_completion_tokens"], "max_tokens" in request.json) == (50, False)


def test_a_refused_name_for_the_token_limit_is_changed_and_a_refused_value_is_not(model, add_settings, call, failure):
    add_settings("max_tokens = 50")
    words = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    model.respond = lambda request: model.error(400, words) if "max_tokens" in request.json else "OK"
    assert [call("llm", prompt="x") for _ in range(2)] == ["OK", "OK"]
    assert [each.json.get("max_completion_tokens") for each in model.requests] == [None, 50, 50]
    model.script(model.error(400, "max_completion_tokens is too large: 50"))
    assert "too large" in failure("llm", prompt="x")


def test_geminis_thinking_is_billed_and_its_errors_are_read(model, add_settings, call, failure, context):
    add_settings("input_price = 1\noutput_price = 10")
    wrong_key = {
        "code": 400,
        "message": "API key not valid. Please pass a valid API key.",
        "status": "INVALID_ARGUMENT",
    }
    model.script(Reply("Hi", usage=(10, 5), uncounted=995), Raw([{"error": wrong_key}], 400))
    call("llm", prompt="x")
    assert context.exchanges[0]["usage"] == {"input_tokens": 10, "output_tokens": 1000, "cost": pytest.approx(0.01001)}
    assert "refused the key" in failure("llm", prompt="x")


@pytest.mark.parametrize("preset", [each for each in PRESETS if each.title in ("Anthropic", "Gemini")])
def test_a_hosted_preset_has_a_price_and_its_own_key(workspace, preset):
    model = ModelSettings(model=preset.model, base_url=preset.base_url)
    assert cost_of(model, {"input_tokens": 1000, "output_tokens": 1000}) > 0
    edits.save_model(workspace, "default", model.model_dump(exclude_unset=True), "a-key-0123456789")
    assert preset.api_key_env in workspace.env_file.read_text()


def test_anthropic_is_tried_again_when_overloaded_and_vllm_names_a_long_prompt(model, call, failure):
    too_long = {"object": "error", "message": "This model's maximum context length is 4096 tokens.", "code": 400}
    model.script(model.error(529, "Overloaded", "overloaded_error"), "Fine", Raw(too_long, 400))
    assert call("llm", prompt="x") == "Fine"
    assert "prompt is too long" in failure("llm", prompt="x")


@pytest.mark.parametrize(
    ("error", "requests"),
    [
        ({"type": "invalid_request_error"}, 1),
        ({"code": "data_inspection_failed"}, 1),
        ({"code": "insufficient_quota"}, 1),
        ({"code": 402}, 1),
        ({"type": "BadRequestError", "code": 400}, 1),
        ({"type": "overloaded_error"}, 4),
        ({"type": "server_error"}, 4),
        ({"code": 429}, 4),
    ],
)
def test_only_a_passing_error_in_mid_stream_is_retried(model, failure, error, requests):
    event = f"data: {json.dumps({'error': {'message': 'Because', **error}})}\n\n".encode()
    model.respond = lambda _: Reply(["Half ", event])
    assert "Because" in failure("llm", prompt="x")
    assert len(model.requests) == requests


def test_retry_after_may_be_a_date(model, call, failure):
    def limited_until(moment):
        return model.error(429, headers={"Retry-After": formatdate(moment, usegmt=True)})

    call("llm", prompt="warm")
    soon, times = int(time.time()) + 2, []
    model.script(limited_until(soon), lambda _: times.append(time.time()) or "Fine", limited_until(soon + 3600))
    assert call("llm", prompt="x") == "Fine"
    assert times[0] >= soon - 0.05
    assert "limiting requests" in failure("llm", prompt="x")


@pytest.mark.parametrize(
    ("kind", "tool", "scheme"),
    [(OpenAIServer, "llm", "socks5"), (TavilyServer, "search", "socks"), (MediaWikiServer, "wikipedia", "socks5h")],
)
def test_a_socks_proxy_is_used_but_never_for_loopback(workspace, call, monkeypatch, kind, tool, scheme):
    args = {"prompt" if tool == "llm" else "query": "x"}
    with kind() as server, SocksProxy(server.port) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy.place}")
        configure(workspace.root, server)
        call(tool, **args)
        assert not proxy.hosts
        move(workspace, server.url, "http://service.test")
        call(tool, **args)
        assert (proxy.hosts, len(server.requests)) == (["service.test"], 2)


def test_exempt_hosts_skip_the_proxy_and_a_dead_one_is_named(model, workspace, failure, monkeypatch, dead_port):
    monkeypatch.setenv("HTTP_PROXY", f"http://ana:hunter2@127.0.0.1:{dead_port}")
    monkeypatch.setenv("NO_PROXY", ".inside.test, 192.0.2.0/24")
    for host in ("localhost:1", "[::1]:1", "0.0.0.0:1", "gpu.inside.test", "192.0.2.7"):
        assert proxy_for(f"http://{host}/v1") is None
    move(workspace, model.url, "http://service.test")
    assert f"through the proxy 127.0.0.1:{dead_port}:" in failure("llm", prompt="x")


def test_wikipedia_is_given_the_workspaces_contact(workspace, call, failure):
    with MediaWikiServer() as wiki:
        configure(workspace.root, wiki)
        wiki.script(Raw("", 429, {"Retry-After": "600"}))
        assert "no contact" in failure("wikipedia", query="x")
        edits.save_wikipedia_contact(workspace, " ana@example.com ")
        call("wikipedia", query="x")
    assert wiki.requests[1].headers["User-Agent"].endswith(" (ana@example.com)")
