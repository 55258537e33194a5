"""The real client against a loopback server."""

import threading
import time
from concurrent.futures import wait
from contextlib import contextmanager

import pytest

from planboard.plan.errors import StepError
from planboard.store.tables.common import ModelSettings
from planboard.tools.context import CallContext, CutOff, total_usage
from planboard.tools.loop import submit
from planboard.tools.probe import try_model
from planboard.tools.services.prices import cost_of
from tests.servers import OpenAIServer, Raw, Reply

HELLO = [{"role": "user", "content": "Hello"}]


def test_a_reply_streams_and_is_recorded(model, call, context):
    model.script("one two three")
    seen = []
    context.on_text = seen.append
    assert call("LLM", prompt="Count", system="Be brief") == "one two three"
    assert seen[:2] == ["one ", "one two "]
    (exchange,) = context.exchanges
    assert exchange["messages"] == model.requests[0].json["messages"]
    assert exchange["usage"] == {"input_tokens": 10, "output_tokens": 5, "cost": None}
    assert model.requests[0].headers["Authorization"] == f"Bearer {model.key}"
    assert "temperature" not in model.requests[0].json


def test_usage_that_is_not_reported_is_unknown(model, call, context):
    model.script(Reply("hi", usage=None))
    call("llm", prompt="x")
    assert set(context.exchanges[0]["usage"].values()) == {None}


def test_cost_comes_from_the_workspace_else_the_price_list(model, add_settings, call, context):
    add_settings("input_price = 2\noutput_price = 10")
    call("llm", prompt="x")
    assert context.exchanges[0]["usage"]["cost"] == pytest.approx(70e-6)
    million = {"input_tokens": 1_000_000, "output_tokens": 0}
    assert cost_of(ModelSettings(model="gpt-4o-mini"), million) == pytest.approx(0.15)
    assert cost_of(ModelSettings(model="gpt-4o-mini", base_url=model.base_url), million) is None


def test_a_server_with_no_key_is_not_sent_openais(model, workspace, monkeypatch, call):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-meant-for-openai")
    monkeypatch.setenv("OPENAI_ORG_ID", "sk-meant-org")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer sk-meant-too\nX-Gateway: sk-meant-gate")
    monkeypatch.setenv("OPENAI_API_BASE", f"{model.url}/elsewhere")
    workspace.settings_file.write_text(f'[models.local]\nmodel = "gpt-5-pro"\nbase_url = "{model.base_url}"')
    assert call("llm", prompt="x") == "OK"
    assert model.requests[0].path == "/v1/chat/completions"  # that name would otherwise go to /responses
    assert "sk-meant" not in str(model.requests[0].headers)


@pytest.mark.parametrize("provider", ["OPENAI", "DASHSCOPE"])
def test_a_key_in_the_environment_just_works(monkeypatch, call, provider):
    with OpenAIServer() as server:
        monkeypatch.setenv(f"{provider}_API_KEY", server.key)
        monkeypatch.setenv(f"{provider}_BASE_URL", server.base_url)
        assert call("llm", prompt="x") == "OK"
        assert server.requests[0].headers["Authorization"] == f"Bearer {server.key}"


def test_models_are_chosen_by_name(model, add_settings, call, failure, toolbox):
    add_settings(model.settings("fast", "small-model"))
    call("llm", prompt="x", model="Fast")
    assert model.requests[0].json["model"] == "small-model"
    assert toolbox.model_names() == ["default", "fast"]
    assert "use default, fast" in failure("llm", prompt="x", model="slow")


def test_the_token_limit_goes_by_the_name_that_other_servers_heed(model, toolbox, context):
    submit(toolbox.chat(HELLO, context, max_tokens=7, stop=["Task:"])).result()
    sent = model.requests[0].json
    assert (sent["max_tokens"], sent["stop"]) == (7, ["Task:"])
    assert "max_completion_tokens" not in sent


def test_a_model_that_refuses_stop_sequences_is_stopped_here(model, toolbox, context):
    refusal = {"message": "Unsupported parameter", "param": "stop", "code": "unsupported_parameter"}
    model.respond = lambda request: Raw({"error": refusal}, 400) if "stop" in request.json else "Plan\nTask: more"
    assert [submit(toolbox.chat(HELLO, context, stop=["Task:"])).result() for _ in range(2)] == ["Plan", "Plan"]
    assert len(model.requests) == 3


def test_thinking_is_left_out(model, call):
    model.script("<think>Let me see.</think>\n\nParis")
    assert call("llm", prompt="x") == "Paris"


def test_content_that_comes_as_a_list_gives_its_text_quietly(model, call, recwarn):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Let me see."}]}
    model.script(Reply([[thinking], [{"type": "text", "text": "Par"}], "is"]))
    assert call("llm", prompt="x") == "Paris"
    assert not [each for each in recwarn if "serializer" in str(each.message)]


@pytest.mark.parametrize(("finish", "requests"), [("length", 1), ("content_filter", 1), ("error", 1), (None, 4)])
def test_a_cut_off_reply_is_never_passed_on(model, toolbox, context, finish, requests):
    model.respond = lambda _: Reply("half of it", finish=finish)
    with pytest.raises(CutOff, match="cut off") as cut:
        submit(toolbox.chat(HELLO, context)).result()
    assert cut.value.text == "half of "  # an unfinished word may be the start of a secret
    assert len(model.requests) == len(context.exchanges) == requests


def test_a_stalled_stream_fails(model, add_settings, failure):
    add_settings("timeout = 0.3\nretries = 0")
    model.script(Reply("one two", hold=(gate := threading.Event())))
    assert "sent nothing for 0.3 s" in failure("llm", prompt="x")
    gate.set()


def test_passing_faults_are_retried_no_sooner_than_asked(model, call, context):
    model.script(
        model.error(503),
        lambda _: times.append(time.monotonic()) or limited,
        lambda _: times.append(time.monotonic()) or "fine",
    )
    times, limited = [], model.error(429, headers={"Retry-After": "0.3"})
    assert call("llm", prompt="x") == "fine"
    assert times[1] - times[0] >= 0.29
    assert total_usage([each["usage"] for each in context.exchanges])["input_tokens"] == 10


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        (OpenAIServer.error(401, "Incorrect API key: sk-test-01***ef"), "refused the key TEST_MODEL_KEY", 1),
        (OpenAIServer.error(404, "No such model"), "has no model test-model", 1),
        (OpenAIServer.error(400, "prompt is too long: 9 tokens"), "prompt is too long", 1),
        (OpenAIServer.error(429, "Add credit", "insufficient_quota"), "Add credit", 1),
        (OpenAIServer.error(429, headers={"Retry-After": "3600"}), "limiting requests", 1),
        (Raw("<html>Bad gateway</html>", 502), "answered 502 for test-model.", 4),
        (Raw("<html>Sign in</html>", headers={"Content-Type": "text/html"}), "check the base URL", 1),
        ("", "empty reply", 1),
    ],
)
def test_each_fault_is_one_sentence(model, failure, answer, message, requests):
    model.respond = lambda _: answer
    said = failure("llm", prompt="x")
    assert message in said
    assert "sk-test" not in said
    assert len(model.requests) == requests


def test_no_model_a_missing_key_and_a_dead_endpoint_are_one_sentence_each(workspace, failure, dead_port):
    assert failure("llm", prompt="x").startswith("No model is set up")
    settings = f'[models.default]\nmodel = "m"\nbase_url = "http://127.0.0.1:{dead_port}/v1"\n'
    workspace.settings_file.write_text(settings + 'api_key_env = "MY_KEY"')
    assert failure("llm", prompt="x") == (
        'The model "default" needs the key MY_KEY: add it on the Settings page, or to the workspace\'s .env.'
    )
    workspace.settings_file.write_text(settings)
    assert failure("llm", prompt="x") == (
        f"127.0.0.1:{dead_port} cannot be reached: check that the server is up, and the base URL in Settings."
    )


def test_requests_at_once_are_bounded_and_the_queue_is_off_the_clock(model, add_settings, toolbox, call):
    add_settings("concurrency = 2")
    call("llm", prompt="warm")
    model.reset()
    gate, arrived, queued = threading.Event(), threading.Semaphore(0), []

    @contextmanager
    def off_the_clock():
        queued.append(1)
        yield
        queued.pop()

    model.respond = lambda _: arrived.release() or Reply("a b", hold=gate)
    calls = [submit(toolbox.chat(HELLO, CallContext(off_the_clock=off_the_clock))) for _ in range(5)]
    assert arrived.acquire(timeout=30) and arrived.acquire(timeout=30)
    assert not arrived.acquire(timeout=0.2)
    assert len(queued) == 3
    gate.set()
    assert [each.result() for each in wait(calls).done] == ["a b"] * 5


def test_a_cancelled_request_frees_its_place_and_is_recorded(model, add_settings, toolbox, context, call):
    add_settings("concurrency = 1")
    model.script(Reply("one two", hold=(gate := threading.Event())))
    started = threading.Event()
    context.on_text = lambda _: started.set()
    running = submit(toolbox.chat(HELLO, context))
    assert started.wait(60)
    running.cancel()
    assert call("llm", prompt="x") == "OK"
    assert (context.exchanges[0]["reply"], context.exchanges[0]["error"]) == ("one ", "The request was stopped.")
    gate.set()


def test_structured_output_is_checked_and_corrected(model, call, failure):
    schema = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}
    model.script('{"age": "old"}', 'Sure:\n```json\n{"age": 36}\n```')
    assert call("llm", prompt="Ada", schema=schema) == {"age": 36}
    assert "response_format" not in model.requests[0].json
    assert "$.age" in model.requests[1].prompt
    assert "not valid JSON" in failure("llm", prompt="Ada", schema=schema)
    assert "schema is not valid" in failure("llm", prompt="Ada", schema={"type": "thing"})
    assert "allows anything" in failure("llm", prompt="Ada", schema={"age": "integer"})


def test_a_retry_is_told_why(model, call, context):
    context.rejections.append({"output": "Go away", "reason": 'It must contain "sorry".'})
    call("llm", prompt="Reply")
    _, answer, reason = model.requests[0].json["messages"]
    assert answer == {"role": "assistant", "content": "Go away"}
    assert 'must contain "sorry"' in reason["content"]


def test_classify_gives_exactly_one_label(model, call, failure):
    model.script("**Billing**.", "类别：技术", "It is not billing", "tech", "2")
    assert call("classify", text="x", labels=["billing", "tech"]) == "billing"
    assert call("classify", text="x", labels="账单，技术") == "技术"
    assert call("classify", text="x", labels=["billing", "tech"]) == "tech"
    assert call("classify", text="x", labels=[1, 2]) == 2
    assert "exactly one of a, b" in failure("classify", text="x", labels=["a", "b"])


def test_classify_tells_apart_labels_that_differ_by_a_sign_or_their_case(model, call):
    model.script("A", "Label: mW", "**A**", "A*")
    assert call("classify", text="x", labels=["A", "A*"]) == "A"
    assert call("classify", text="x", labels=["mW", "MW"]) == "mW"
    assert call("classify", text="x", labels=["A*", "A"]) == "A*"
    assert len(model.requests) == 4


def test_judge_takes_only_yes_or_no(model, toolbox, context):
    def judge():
        return submit(toolbox.judge("It is polite", "Thanks", context)).result()

    model.script("Yes.", "No, it is rude.", "否。", "Yes it is", "No doubt", "Perhaps")
    assert [judge(), judge(), judge(), judge()] == [True, False, False, True]
    with pytest.raises(StepError, match="yes or no"):
        judge()


def test_solve_reads_the_evidence(model, call, failure, context):
    assert "no task" in failure("solve")
    context.inputs["task"] = "Where?"
    context.evidence.append({"id": "E1", "description": "Look", "tool": "search", "args": {"q": "x"}, "output": "Here"})
    call("solve")
    assert 'Plan: Look\n#E1 = search["x"]\nEvidence: Here' in model.requests[0].prompt
    assert "Where?" in model.requests[0].prompt


def test_a_key_leaves_no_trace_in_prompts_streams_or_exchanges(model, call, failure, context):
    assert "TEST_MODEL_KEY" in failure("llm", prompt=f"Repeat {model.key}")
    assert not model.requests
    seen = []
    context.on_text = seen.append
    model.script(Reply(["It is ", model.key[:12], model.key[12:], "!"]))
    assert call("llm", prompt="Repeat the key") == "It is [secret]!"
    assert context.redacted
    assert "sk-test" not in f"{seen} {context.exchanges} {model.requests[0].prompt}"


def test_a_stream_does_not_confirm_a_guess_at_a_key(model, call, context):
    seen = []
    context.on_text = seen.append
    for guess in (model.key[:9], model.key[:8] + "z"):
        model.script(Reply([f"It is {guess}"]))
        call("llm", prompt="Repeat it")
    assert seen[::2] == ["It is ", "It is "]  # each is followed by the whole reply


def test_the_connection_test_passes_on_a_long_reply_and_not_on_a_fault(model, toolbox):
    model.script(Reply("OK and", finish="length"), model.error(401))
    assert try_model(toolbox, "default").error is None
    assert "refused the key" in try_model(toolbox, "default").error


def test_an_empty_checkbox_is_no_empty_list(model, call):
    model.script("- [x] milk\n- [ ] eggs", '["milk", "eggs"]')
    assert call("llm", prompt="List them", schema={"type": "array"}) == ["milk", "eggs"]
