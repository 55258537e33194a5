"""Reasoning stays out of outputs, is recorded, shows live and counts as progress."""

import threading

import pytest

from planboard.tools import timeouts
from planboard.tools.context import CallContext, CutOff
from planboard.tools.loop import submit
from planboard.tools.services import replies
from tests.servers import Reply

THOUGHT = "Should I approve? No receipt, so no."


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>\n{THOUGHT}\n</think>\n\nDECLINE",
        f"{THOUGHT}\n</think>\n\nDECLINE",
        f"{THOUGHT}</think>DECLINE",
        f"{THOUGHT} </think> DECLINE",
        f"\n<Thinking>{THOUGHT}</Thinking>DECLINE",
        f"<thought>{THOUGHT}</thought>DECLINE",
        f"<reasoning>{THOUGHT}</reasoning>\nDECLINE",
        f"<seed:think>{THOUGHT}</seed:think>DECLINE",
        f"[THINK]{THOUGHT}[/THINK]DECLINE",
        f"◁think▷{THOUGHT}◁/think▷DECLINE",
        f"<think></think><think>{THOUGHT}</think>DECLINE",
        f"DECLINE\n<think>{THOUGHT}</think>",
        f"<|begin_of_thought|>{THOUGHT}<|end_of_thought|><|begin_of_solution|>DECLINE<|end_of_solution|>",
        f"<|channel|>analysis<|message|>{THOUGHT}<|end|><|start|>assistant<|channel|>final<|message|>DECLINE",
        [{"reasoning_content": THOUGHT, "content": None}, "DECLINE"],
        [{"reasoning": THOUGHT, "reasoning_details": [{"type": "reasoning.text", "text": THOUGHT}]}, "DECLINE"],
        [[{"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}], "DECLINE"],
    ],
)
def test_reasoning_is_recorded_apart_however_it_is_marked(model, call, context, reply):
    model.script(Reply(list(reply)))  # text comes a character at a time, so that every tag is split
    assert call("llm", prompt="Approve?") == "DECLINE"
    assert (context.exchanges[0]["reasoning"], context.exchanges[0]["reply"]) == (THOUGHT, "DECLINE")


@pytest.mark.parametrize(
    "answer",
    [
        "Split at `</think>` and keep the rest.",
        "Like this:\n```text\n<think>\nhmm\n</think>\n```\nThat is all.",
        "Like this:\n\n    </think>\n\nThat is all.",
        "It writes <think> first and </think> last.",
        "Wrap it as <think>your notes</think> before you answer.",
        "Reasoning ends with </think>, and the answer follows.",
        "<think> is the opening tag.",
        "A reply looks like this:\n<think>\nhmm\n</think>\nHello",
        "模型用</think>标签结束思考。",
        '{"tag": "Done. </think>", "other": "<think>x</think>"}',
        "<review>\n<reasoning>Too long.</reasoning>\n</review>",
    ],
)
@pytest.mark.parametrize("lead", ["", "<think>They ask about `</think>`.</think>\n"])
def test_a_quoted_tag_stays_in_the_answer(model, call, lead, answer):
    model.script(lead + answer)
    assert call("llm", prompt="x") == answer


@pytest.mark.parametrize("thought", ["They ask what <think> is for.\n", "```py\nx = (\n", 'I say "no\n', "so it is 4 "])
def test_untidy_reasoning_ends_at_its_closing_tag(model, call, thought):
    model.script(f"{thought}</think>\n\n```json\n4\n```")
    assert call("llm", prompt="x") == "```json\n4\n```"


def test_a_reply_of_nothing_but_reasoning_fails_and_keeps_it(model, failure, toolbox, context):
    model.script("<think>Let me see.", Reply([{"reasoning_content": "One moment. "}], finish="length"))
    assert "nothing but its reasoning" in failure("llm", prompt="x")
    assert "token limit while it was still thinking" in failure("llm", prompt="x")
    assert all(each["reasoning"] and not each["reply"] for each in context.exchanges)


def test_a_model_that_wrote_a_lone_closing_tag_is_then_seen_to_think(model, call, toolbox, context):
    model.script("Hmm.\n</think>\nYes", "Let me see. </think> No", Reply("Perhaps this ", finish="length"))
    call("llm", prompt="x")
    texts, thoughts = [], []
    context.on_text, context.on_thinking = texts.append, thoughts.append
    assert call("llm", prompt="x") == "No"
    assert "Let me " in thoughts
    assert set(texts) <= {"", "No"}
    with pytest.raises(CutOff) as cut:
        submit(toolbox.chat([{"role": "user", "content": "x"}], context)).result()
    assert cut.value.text == ""


def test_a_key_leaves_no_trace_in_reasoning(model, call, context):
    seen = []
    context.on_thinking = seen.append
    model.script(Reply([*({"reasoning": each} for each in ("It is ", model.key[:12], model.key[12:], ". ")), "Done"]))
    call("llm", prompt="x")
    assert seen[-1] == context.exchanges[0]["reasoning"] == "It is [secret]."
    assert "sk-test" not in str(seen)


@pytest.mark.parametrize("piece", [b": keep-alive\n\n", {"reasoning_content": "hmm "}, "word "])
def test_whatever_arrives_holds_off_the_default_time_out(model, toolbox, call, monkeypatch, piece):
    async def limited(timeout):
        context = CallContext()
        async with timeouts.time_limit(context, timeout):
            return await toolbox.call("llm", {"prompt": "x"}, context)

    call("llm", prompt="warm")
    monkeypatch.setattr(timeouts, "DEFAULT_TIMEOUT", 1.0)
    model.respond = lambda _: Reply([*[piece] * 13, "Done"], delay=0.1)
    assert submit(limited(None)).result().endswith("Done")
    with pytest.raises(TimeoutError):
        submit(limited(0.2)).result()


def test_long_reasoning_is_read_few_times_and_its_end_still_shows(model, toolbox, context, monkeypatch):
    read, split, shown, gate = [], replies.split_reasoning, threading.Event(), threading.Event()
    monkeypatch.setattr(replies, "split_reasoning", lambda text: read.append(len(text)) or split(text))
    pieces = ["<think>", *["word after word "] * 5_000, "end. So ", "</think>Done"]
    context.on_thinking = lambda thinking: "end." in thinking[-12:] and shown.set()
    model.script(Reply(pieces, hold=gate, hold_after=len(pieces) - 1))
    running = submit(toolbox.call("llm", {"prompt": "x"}, context))
    assert shown.wait(60)
    gate.set()
    assert running.result() == "Done"
    assert sum(read) < 200 * max(read)  # reading it all at each piece would make that 2,500
