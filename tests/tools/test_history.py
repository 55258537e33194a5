"""`llm`'s history, temperature and max_tokens, as the model's server gets them."""

import json

import pytest

from tests.servers import Reply

EARLIER = [{"role": "user", "content": "I am 李明."}, {"role": "assistant", "content": "Hello, 李明."}]
PROMPT = {"role": "user", "content": "Who am I?"}


@pytest.mark.parametrize(
    "history",
    [
        EARLIER,
        f"```json\n{json.dumps(EARLIER)}\n```",
        [{"type": "human", "content": "I am 李明.", "id": "1"}, {"type": "ai", "content": "Hello, 李明."}],
        [{"role": "User", "content": [{"type": "text", "text": "I am 李明."}]}, EARLIER[1]],
        [*EARLIER, {"role": "assistant", "content": None}],
    ],
)
def test_history_goes_between_the_system_message_and_the_prompt(model, call, history):
    call("llm", prompt="Who am I?", system="Be brief", history=history)
    assert model.requests[0].json["messages"] == [{"role": "system", "content": "Be brief"}, *EARLIER, PROMPT]


@pytest.mark.parametrize("history", [None, [], "", "[]"])
def test_an_empty_history_adds_nothing(model, call, history):
    call("llm", prompt="Who am I?", history=history)
    assert model.requests[0].json["messages"] == [PROMPT]


def test_a_request_has_one_system_message(model, call):
    call("llm", prompt="Who am I?", system="Be brief", history=[*EARLIER, {"role": "system", "content": "Be kind"}])
    assert model.requests[0].json["messages"][:2] == [{"role": "system", "content": "Be brief\n\nBe kind"}, EARLIER[0]]


@pytest.mark.parametrize(
    ("history", "said"),
    [("Hello", "a list of {role, content}"), (["Hello"], "Message 1"), ([{"role": "bot", "content": "x"}], '"bot"')],
)
def test_what_is_no_history_is_refused(model, failure, history, said):
    assert said in failure("llm", prompt="x", history=history)
    assert not model.requests


def test_a_steps_temperature_and_limit_reach_every_request(model, call, add_settings):
    add_settings("temperature = 1.0")
    model.script("no JSON", '{"a": 1}')
    assert call("llm", prompt="x", schema={"type": "object"}, temperature=0, max_tokens="50") == {"a": 1}
    assert [(each.json["temperature"], each.json["max_tokens"]) for each in model.requests] == [(0, 50)] * 2


def test_a_refused_temperature_and_a_reached_limit_say_what_to_change(model, failure):
    model.script(model.error(400, "Unsupported value: 'temperature' does not support 0"), Reply("a", finish="length"))
    assert "remove the temperature" in failure("llm", prompt="x", temperature=0)
    assert "Raise max_tokens, which is 5." in failure("llm", prompt="x", max_tokens=5)
    assert '"temperature"' in failure("llm", prompt="x", temperature=7)
