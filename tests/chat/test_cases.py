"""A case with several turns."""

import pytest

from planboard.cases.batches import Batches
from planboard.cases.capture import case_from_run
from planboard.cases.columns import MESSAGES, Columns
from planboard.cases.importing import Table, read_upload
from planboard.cases.model import read_cases
from planboard.cases.table import cases_csv, edit_table
from planboard.formats.yaml.tree import load
from planboard.plan.read import read_plan
from planboard.run.host.runner import Runner
from tests.chat.conftest import ASSISTANT, ECHO


@pytest.fixture
def outcomes(workspace):
    def run(cases, plan=ECHO):
        runner, cases = Runner.of(workspace), load(cases) if isinstance(cases, str) else cases
        batch = Batches(runner, "echo").start(load(plan), read_cases(cases, load(plan), runner.toolbox.catalog()))
        assert batch.settles(within=200)
        return batch.outcomes

    return run


def test_turns_run_in_order_and_the_first_miss_is_named(outcomes):
    passed, missed, odd, silent = outcomes("""
- inputs: {tone: dry}
  turns: [a, {say: wait, answers: {asked: fine}}, {say: fail, expect: {error: {contains: zero}}}, b]
  expect: {result: a wait b (3 dry)}
- turns: [a, {say: b, expect: {result: other}}, c]
- turns: [{say: a, expct: {}}]
- turns: [a, {inputs: {tone: dry}}]
""")
    assert (passed.reasons, passed.name) == ([], "a → wait → fail → b")
    assert missed.reasons[0].startswith('Turn 2: The result is "a b (2 plain)"')
    assert 'Did you mean "expect"' in odd.reasons[0]
    assert silent.reasons[0].startswith("Turn 2: It has no message")


def test_a_conversation_becomes_a_case_that_needs_no_model(saved, model, workspace, outcomes):
    text = ASSISTANT.replace("question: null", "question: null, tone: plain")
    plan = saved(text)
    model.script("Hello.", model.error(400), "Ada.", "Yes.")
    said = [
        {"question": "I am Ada"},
        {"question": "lost"},
        {"question": "Who am I?", "tone": "dry"},
        {"question": "Sure?"},
    ]
    last = [plan.run(inputs, chat="a") for inputs in said][-1]
    case = case_from_run(Runner.of(workspace), last.id)
    assert [(each["say"], each.get("inputs"), each["pins"]["answer"]) for each in case["turns"]] == [
        ("I am Ada", None, "Hello."),
        ("Who am I?", {"tone": "dry"}, "Ada."),
        ("Sure?", None, "Yes."),
    ]
    (outcome,) = outcomes([case], text)
    assert (outcome.status, len(model.requests)) == ("passed", 4)
    assert Runner.of(workspace).setup(outcome.run)["inputs"] == last.setup["inputs"]


def test_the_table_has_a_message_on_each_line_and_keeps_the_rest_of_a_turn():
    columns = Columns(read_plan(load(ECHO))[0])
    cases = load('[{turns: [{say: a, pins: {reply: x}}, "b\\nc"]}, {inputs: {question: one}}]')
    assert [columns.show(MESSAGES, each) for each in cases] == ["a\n→ b⏎c", "one"]
    assert edit_table(cases, columns, edited={0: {MESSAGES.id: "new\na\n→ b⏎c"}, 1: {MESSAGES.id: "one\ntwo"}}) == [
        {"turns": ["new", {"say": "a", "pins": {"reply": "x"}}, "b\nc"]},
        {"turns": ["one", "two"]},
    ]
    table = Table.of(read_upload("cases.csv", cases_csv(cases, columns), columns).sheets[0], columns)
    assert [each["turns"] for each in table.cases(table.guessed())] == [["a", "b\nc"], ["one"]]


def test_a_conversation_that_began_under_an_earlier_plan_becomes_a_case(saved, model, workspace, outcomes):
    model.script("Hello.", "Ada.")
    saved(ASSISTANT + "  - {id: old, tool: text, args: '#answer!'}\n").run({"question": "I am Ada"}, chat="a")
    text = ASSISTANT.replace("question: null", "question: null, tone: null")
    last = saved(text).run({"question": "Who am I?", "tone": "dry"}, chat="a")
    case = case_from_run(Runner.of(workspace), last.id)
    assert (case["inputs"], case["turns"][0]) == ({"tone": "dry"}, {"say": "I am Ada", "pins": {"answer": "Hello."}})
    assert [(each.status, each.result) for each in outcomes([case], text)] == [("passed", "Ada.")]
