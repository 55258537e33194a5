"""The `chat` key: its check, its schema and its edits."""

import jsonschema
import pytest

from planboard.formats.yaml.tree import load
from planboard.plan.check import check
from planboard.plan.edits import apply_edit
from planboard.plan.schema import plan_schema
from planboard.run.host.runner import toolbox_of
from tests.chat.conftest import ASSISTANT, ECHO

RESEARCH = """\
inputs: {limit: 3, topic: kettles, question: null}
steps:
  - {id: query, tool: llm, args: "Write a search for: #question. Tag it #historic"}
  - {id: gist, tool: llm, args: "Shorten: #query"}
  - {id: answer, tool: llm, args: {prompt: "Answer from #gist"}}
"""


@pytest.fixture
def catalog(workspace):
    return toolbox_of(workspace).catalog()


@pytest.mark.parametrize("text", [ECHO, ASSISTANT])
def test_a_conversation_passes_the_check_and_the_schema(catalog, text):
    jsonschema.validate(load(text), plan_schema())
    assert check(load(text), catalog) == []


@pytest.mark.parametrize(
    ("chat", "code", "said"),
    [
        ("true", "shape", '"chat: question"'),
        ("qestion", "chat-input", 'Did you mean "question"'),
        ("history", "chat-input", "no input"),
        ("{input: question, kep: [a]}", "unknown-key", 'Did you mean "keep"'),
        ("{input: question, turns: 0}", "shape", "whole number"),
        ("{input: question, keep: [{a: 1}]}", "shape", "list of names"),
        ("{input: question, keep: [answer]}", "chat-keep", "save_as"),
        ("{input: question, keep: [profile]}", "chat-keep", "no step saves"),
        ("{input: question, keep: [question]}", "chat-keep", "anew"),
    ],
)
def test_a_mistake_in_it_is_named(catalog, chat, code, said):
    (problem,) = check(load(ASSISTANT.replace("chat: question", f"chat: {chat}")), catalog)
    assert (problem.code, said in problem.message) == (code, True)


def test_no_step_of_a_conversation_is_named_history(catalog):
    plan = load("inputs: {q: null}\nchat: q\nsteps: [{id: history, tool: text, args: x}]")
    assert [each.code for each in check(plan, catalog)] == ["chat-history"]


def test_the_switch_wires_the_models_that_read_or_answer_the_message(catalog):
    on = apply_edit(load(RESEARCH), {"op": "set_chat", "on": True}, catalog)
    assert on["chat"] == "question"
    assert [step["args"] for step in on["steps"]] == [
        {"prompt": "Write a search for: #question. Tag it #historic", "history": "#history"},
        "Shorten: #query",
        {"prompt": "Answer from #gist", "history": "#history"},
    ]
    off = apply_edit(on, {"op": "set_chat", "on": False}, catalog)
    assert ("chat" in off, off["steps"][1:]) == (False, load(RESEARCH)["steps"][1:])
    assert off["steps"][0]["args"] == {"prompt": "Write a search for: #question. Tag it #historic"}


def test_the_switch_makes_references_of_the_names_that_were_typed_for_it(catalog):
    plan = load('steps: [{id: a, tool: llm, args: "After #history, answer #message"}]')
    on = apply_edit(plan, {"op": "set_chat", "on": True}, catalog)
    assert (on["chat"], on["steps"], check(on, catalog)) == ("message", plan["steps"], [])


def test_the_switch_reaches_an_agent_in_a_group(catalog):
    plan = load('inputs: {q: null}\nsteps: [{id: g, steps: [{id: a, tool: agent, args: {task: "#q", tools: [text]}}]}]')
    on = apply_edit(plan, {"op": "set_chat", "on": True}, catalog)
    assert (on["steps"][0]["steps"][0]["args"]["history"], check(on, catalog)) == ("#history", [])
    assert apply_edit(on, {"op": "set_chat", "on": False}, catalog) == plan


def test_the_switch_adds_an_input_if_none_takes_text(catalog):
    on = apply_edit(load("steps: [{id: a, tool: llm, args: Hello}]"), {"op": "set_chat", "on": True}, catalog)
    assert (on["chat"], on["inputs"]) == ("question", {"question": None})
    assert [each.message for each in check(on, catalog)] == [
        "No step reads #question, so the reply ignores the message."
    ]


def test_a_rename_is_followed(catalog):
    renames = [{"op": "rename", "name": "question", "to": "q"}, {"op": "rename", "name": "count", "to": "n"}]
    renamed = apply_edit(load(ECHO), {"op": "several", "edits": renames}, catalog)
    assert (renamed["chat"], check(renamed, catalog)) == ({"input": "q", "keep": ["n"]}, [])


@pytest.mark.parametrize(("origin", "prompt"), [(None, "#question"), ("E1", "#question #E1")])
def test_a_model_that_is_added_later_gets_the_message_and_the_history(catalog, origin, prompt):
    plan = load("inputs: {question: null}\nchat: question\nsteps: [{id: E1, tool: retrieve, args: '#question'}]")
    edit = {"op": "add_step", "tool": "llm", "from": origin and {"source": origin, "port": "output"}}
    assert apply_edit(plan, edit, catalog)["steps"][1]["args"] == {"prompt": prompt, "history": "#history"}


def test_what_a_person_sends_and_no_step_reads_is_a_warning_with_a_fix(catalog):
    plan = load(
        "inputs: {question: null, photos: []}\nform: {photos: {type: files}}\nchat: question\n"
        "steps: [{id: answer, tool: llm, args: Help.}]"
    )
    problems = check(plan, catalog)
    assert [each.code for each in problems] == ["chat-unread"] * 3
    for each in problems:
        plan = apply_edit(plan, each.fix.edit, catalog)
    assert plan["steps"][0]["args"] == {"prompt": "Help. #photos #question", "history": "#history"}
    assert check(plan, catalog) == []


def test_attachments_start_out_optional(catalog):
    plan = load("inputs: {question: null, photos: null}\nchat: question\nsteps: []")
    edit = {"op": "set_field", "name": "photos", "key": "type", "value": "files"}
    assert apply_edit(plan, edit, catalog)["inputs"]["photos"] == []
